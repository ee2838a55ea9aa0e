// Shapes a vertex of grass; see docs/grass.md. It follows MYR_GLSL_VERTEX.
#include "grass/block.glsl"

layout(binding = MYR_UNIT_0) uniform sampler2D myr_ground_colors;
layout(binding = MYR_UNIT_1) uniform sampler2D myr_trail;

struct MyrBlade {
    vec3 position, previous_position; // both from this frame's origin
    vec3 normal;                      // of either side
    vec3 ground_normal;
    vec3 color; // linear
    vec2 uv;    // across, and from root to tip
    vec3 root;
};

// Two travelling waves, two slower ones that gather them into gusts, and a flutter. Each is a
// whole multiple of a phase, so nothing jumps when the phases wrap.
float myr_wind(vec2 ground, vec4 phases, float own) {
    vec4 angles = myr_grass.waves_u * ground.x + myr_grass.waves_v * ground.y + phases;
    vec4 waves = sin(angles);
    float gust = smoothstep(-1.2, 1.6, waves.z + waves.w);
    return (0.35 + gust) * (0.6 + 0.4 * waves.x + 0.2 * waves.y) + 0.09 * sin(3.0 * angles.y + own) * (0.3 + gust);
}

// xy: which way and how far a body pushed; z: when; w: how low it reached.
vec4 myr_trodden(vec3 ground, float height) {
    ivec2 texel = ivec2(floor(ground.xy * myr_grass.trail_scale + myr_grass.trail_origin.xy));
    if (any(greaterThanEqual(uvec2(texel), uvec2(MYR_TRAIL_SIZE))))
        return vec4(0.0);
    vec4 mark = texelFetch(myr_trail, texel + myr_grass.trail_first.xy & MYR_TRAIL_SIZE - 1, 0);
    mark.xy *= clamp(2.0 * (ground.z + myr_grass.trail_origin.z + height - mark.w) / height, 0.0, 1.0);
    return mark;
}

// The point at `along` of a stalk of length 1, in the instance's space. No bend takes it further
// than 1 from its root or below the ground, which is what the bounds rely on.
vec3 myr_stalk(vec2 lean, vec2 wind, vec2 push, float mark_time, float time, float along, out vec3 tangent) {
    float pressed = time < mark_time ? 0.0 : 1.0 - smoothstep(0.0, myr_grass.recovery, time - mark_time);
    vec2 bend = (lean + wind * (1.0 - pressed * length(push))) * (0.35 + 0.65 * along) + 1.7 * pressed * push;
    float size = max(length(bend), 1e-4), angle = min(size, 1.45);
    tangent = vec3(bend / size * sin(1.4 * angle), cos(1.4 * angle)).xzy;
    return along * vec3(bend / size * sin(angle), cos(angle)).xzy;
}

MyrBlade myr_blade() {
    MyrInstance tuft = myr_instance();
    uint span = MYR_GRASS_KIND == MYR_BLADES ? 2u * tuft.part_number + 1u : 4u;
    uint blade = uint((float(tuft.vertex) + 0.5) / float(span)), corner = tuft.vertex - blade * span;
    MyrBlade result;
    result.uv = vec2(corner & 1u, float(corner >> 1) / (MYR_GRASS_KIND == MYR_BLADES ? float(tuft.part_number) : 1.0));
    vec4 random = unpackUnorm4x8(myr_hash(floatBitsToUint(tuft.rank) + blade));
    float height = length(tuft.basis[1]), along = result.uv.y;
    mat3 axes = tuft.basis / height;
    vec3 to_eye = myr_lod_eye() - tuft.position;

    // What is left of thinned grass widens to cover for the rest, and at the last it all sinks.
    float away = length(to_eye), share = myr_share(myr_grass.dense_distance, MYR_GRASS_FALLOFF, myr_grass.least_share, away);
    vec2 band = MYR_GRASS_ENDLESS ? unpackUnorm2x16(tuft.set_number) : vec2(0.0, 1.0);
    float presence = myr_presence(share, mix(band.x, band.y, tuft.rank));
    float remoteness = away / myr_grass.distance, size = smoothstep(1.0, 0.65, remoteness);
    float width = min(tuft.color.a * tuft.color.a * MYR_WIDEST * myr_cover(share), MYR_WIDEST) * presence;

    float heading = MYR_GRASS_KIND == MYR_CROSSES ? float(blade) * 3.14159265 / float(tuft.part_number) : 6.2831853 * random.x;
    vec2 across = vec2(cos(heading), sin(heading)), root = vec2(0.0), lean = (random.yz - 0.5) * 0.3;
    vec2 facing = normalize((to_eye * axes).zx * vec2(1.0, -1.0) + 1e-6);
    if (MYR_GRASS_KIND == MYR_BLADES) {
        root = (random.yz - 0.5) * 1.41 * MYR_TUFT_RADIUS;
        lean = across.yx * vec2(1.0, -1.0) * (0.15 + 0.55 * random.w) + root;
        size *= 1.0 - 0.45 * fract(random.w * 7.0);
        width *= 1.0 - along * along;
        // Far blades turn to the eye, so that none is wasted edge on.
        across = normalize(mix(across, dot(across, facing) < 0.0 ? -facing : facing, 1.0 - 0.75 * share));
    } else {
        size *= sqrt(presence);
        across = MYR_GRASS_KIND == MYR_BILLBOARDS || tuft.part_number == 1u ? facing : across;
    }

    vec3 ground = myr_grass.to_ground * tuft.position, tangent, unused;
    vec4 mark = myr_trodden(ground, height);
    vec2 wind = (myr_grass.wind * axes).xz * (MYR_GRASS_KIND == MYR_BLADES ? 1.0 : 0.5);
    vec2 push = (vec3(mark.xy, 0.0) * myr_grass.to_ground * axes).xz;
    float own = 6.2831853 * random.w;
    vec2 side = root + across * width * (result.uv.x - 0.5);
    vec3 base = vec3(side.x, 0.0, side.y);
    float blowing = myr_wind(ground.xy, myr_grass.phases, own);
    vec3 now = myr_stalk(lean, wind * blowing, push, mark.z, myr_grass.time, along, tangent);
    vec3 before = myr_stalk(lean, wind * myr_wind(ground.xy, myr_grass.previous_phases, own), push,
                            min(mark.z, myr_grass.previous_time), myr_grass.previous_time, along, unused);
    result.position = myr_position(tuft, base + now * size);
    result.previous_position = myr_position(tuft, base + before * size);
    result.normal = axes * normalize(cross(vec3(across.x, 0.0, across.y), tangent) + 1e-6);
    result.ground_normal = axes[1];
    result.root = tuft.position;

    // Far away it takes the ground's colour, so that where it ends cannot be seen.
    vec3 soil = myr_read_map(myr_ground_colors, myr_grass.colors, ground.xy, vec4(sqrt(myr_grass.ground_color), 1.0)).rgb;
    vec3 tip = myr_grass.tip_tint * tuft.color.rgb * tuft.color.rgb * (0.8 + 0.4 * random.y);
    tip *= 1.0 + min(length(myr_grass.wind), 1.0) * 0.7 * (blowing - 0.5); // bent blades catch the light
    result.color = soil * soil * mix(mix(vec3(0.85 - 0.6 * sqrt(share)), tip, along), vec3(1.0), smoothstep(0.1, 0.9, remoteness));
    return result;
}
