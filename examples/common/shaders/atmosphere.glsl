// Light, sky and fog, in linear colour.
#include "frame.glsl"

const vec3 SUNLIGHT = vec3(3.0, 2.7, 2.2);
const vec3 SKYLIGHT = vec3(0.42, 0.55, 0.78);

layout(binding = 1) uniform sampler2DArrayShadow shadow_map;

vec3 sky_color(vec3 direction) {
    float height = max(direction.y, 0.0), glow = max(dot(direction, sun), 0.0);
    vec3 above = mix(vec3(0.06, 0.22, 0.8), vec3(0.6, 0.78, 1.1), 1.0 / (1.0 + 9.0 * height));
    return mix(above + vec3(0.5, 0.36, 0.16) * glow * glow * glow * glow, vec3(0.0, 0.04, 0.11), smoothstep(0.02, 0.3, -direction.y));
}

// It is total at the far plane, so nothing pops in there.
vec4 fog_at(vec3 world) {
    float away = distance(world, eye), share = min(away / fog_distance, 1.0);
    return vec4(sky_color((world - eye) / away), mix(0.2 * share, 1.0, share * share * share));
}

// The first cascade that holds the point, with the lookup moved out along the normal.
float sunlit(vec3 world, vec3 normal) {
    for (int c = 0; c < cascade_count; c++) {
        vec3 at = (shadow_matrices[c] * vec4(world + (normal + sun) * 1.5 * shadow_texels[c], 1.0)).xyz;
        float edge = max(max(abs(at.x), abs(at.y)), abs(at.z));
        if (edge < 0.99)
            return max(texture(shadow_map, vec4(at.xy * 0.5 + 0.5, c, at.z * 0.5 + 0.5)),
                       c + 1 == cascade_count ? edge * 5.0 - 3.95 : 0.0);
    }
    return 1.0;
}

vec4 to_screen(vec3 light) {
    return vec4(sqrt(1.0 - exp(-1.25 * light)), 1.0);
}

float value_noise(vec2 at) {
    vec2 cell = floor(at), blend = smoothstep(0.0, 1.0, at - cell);
    uvec4 bits = uvec2(ivec2(cell).x + ivec2(0, 1)).xyxy * 1597334673u ^ uvec2(ivec2(cell).y + ivec2(0, 1)).xxyy * 3812015801u;
    vec4 corners = vec4((bits ^ bits >> 15) * 2246822519u >> 8) / 16777216.0;
    return mix(mix(corners.x, corners.y, blend.x), mix(corners.z, corners.w, blend.x), blend.y);
}
