// MYR_GLSL_VERTEX: see docs/shaders.md.
#include "thinning.glsl"

layout(std430, binding = MYR_RESULTS_BINDING) readonly buffer MyrResults { uint myr_results[]; };

// Its divisor is huge, so it holds still for a draw: the one that baseInstance names. A second
// attribute would slow small meshes, so what few shaders use is loaded from the draw's words.
layout(location = MYR_LOCATION) in uvec4 myr_draw_attribute;

uint myr_drawn_set() {
    return myr_draw_attribute.z >> MYR_DRAW_SET_SHIFT;
}

uint myr_drawn_flags() {
    return myr_draw_attribute.z % (1u << MYR_DRAW_SET_SHIFT);
}

uint myr_draw_word(uint word) {
    return myr_results[myr_draw_attribute.w + word];
}

struct MyrInstance {
    vec3 position; // of the pivot, from the frame's origin
    mat3 basis;
    vec4 color;
    uint id;
    uvec2 pick;
    uint set_number, part_number, lod;
    float fade;   // for myr_faded_out(); 1 unless it is cross-fading
    float mirror; // -1 if it is mirrored
    uint vertex;  // the vertex's index in the model's geometry
    float rank;   // random, from 0 to 1: thinning drops the highest first
    uint slot;    // private
};

MyrInstance myr_instance() {
    uint set = myr_drawn_set(), flags = myr_drawn_flags();
    uint list = myr_draw_attribute.x, packing = myr_draw_attribute.y;
    uint copies = packing >> 16, span = packing >> 8 & 0xffu;
    uint in_pack = uint(gl_VertexID) - packing & 0xffu;
    uint copy = copies == 1u ? 0u : uint((float(in_pack) + 0.5) / float(span));
    uint entry = myr_results[list + uint(gl_InstanceID) * copies + copy];
    uint fade = entry >> MYR_SLOT_BITS, slot = entry ^ fade << MYR_SLOT_BITS;
    MyrStored stored = myr_load(flags, set, myr_pages[slot >> MYR_PAGE_BITS], slot % MYR_PAGE_SIZE);
    myr_gpu_space space = myr_sets[myr_space_of(set, flags)].space;

    MyrInstance instance;
    instance.position = myr_place(space, flags, stored.high, stored.low);
    instance.basis = myr_turn(space, flags, myr_basis(flags, stored));
    instance.color = unpackUnorm4x8(stored.color);
    instance.id = stored.id;
    instance.pick = uvec2(set, stored.id);
    instance.set_number = myr_sets[set].number;
    instance.part_number = myr_draw_word(MYR_DRAW_PART_NUMBER);
    instance.lod = flags >> MYR_DRAW_LOD_SHIFT;
    instance.fade = fade == 0u ? 1.0 : float(fade % MYR_FADE_OUT) / MYR_FADE_STEPS - float(fade / MYR_FADE_OUT);
    instance.mirror = (flags & MYR_DRAW_MIRRORED) != 0u ? -1.0 : 1.0;
    instance.vertex = uint(gl_VertexID) - copy * span + myr_draw_word(MYR_DRAW_VERTEX_OFFSET);
    instance.slot = slot;
    instance.rank = myr_rank(flags, stored);
    return instance;
}

vec3 myr_position(MyrInstance instance, vec3 local) {
    return instance.basis * local + instance.position;
}

// The cofactor matrix keeps normals right under any scale or shear.
vec3 myr_normal(MyrInstance instance, vec3 local) {
    mat3 m = instance.basis;
    mat3 cofactors = mat3(cross(m[1], m[2]), cross(m[2], m[0]), cross(m[0], m[1]));
    return normalize(cofactors * local) * instance.mirror;
}

// w is the bitangent's sign, as in glTF.
vec4 myr_tangent(MyrInstance instance, vec4 local) {
    return vec4(normalize(instance.basis * local.xyz), local.w * instance.mirror);
}

// Where the point was in the last frame, from that frame's origin.
vec3 myr_previous_position(MyrInstance instance, vec3 local) {
    uint set = myr_drawn_set(), flags = myr_drawn_flags();
    uint page = instance.slot >> MYR_PAGE_BITS, index = instance.slot % MYR_PAGE_SIZE;
    MyrStored stored = myr_load(flags, set, myr_pages[page], index);
    mat3 basis = myr_basis(flags, stored);
    myr_gpu_space space = myr_sets[myr_space_of(set, flags)].previous_space;
    if ((flags & MYR_SET_PREVIOUS) != 0u) {
        uint row = myr_pages[page].previous + index * MYR_PREVIOUS_ROWS;
        uvec4 a = myr_rows[row], b = myr_rows[row + 1u], c = myr_rows[row + 2u], d = myr_rows[row + 3u];
        if (d.w == myr_sets[0].space.frame) {
            basis = mat3(uintBitsToFloat(a.xyz), uintBitsToFloat(b.xyz), uintBitsToFloat(c.xyz));
            stored.high = uintBitsToFloat(uvec3(a.w, b.w, c.w));
            stored.low = uintBitsToFloat(d.xyz);
        }
    }
    return myr_turn(space, flags, basis) * local + myr_place(space, flags, stored.high, stored.low);
}

// The eye that LODs and thinning are measured from: the main camera's, in a shadow view too.
vec3 myr_lod_eye() {
    return uintBitsToFloat(uvec3(myr_draw_word(MYR_DRAW_EYE), myr_draw_word(MYR_DRAW_EYE + 1u), myr_draw_word(MYR_DRAW_EYE + 2u)));
}

// xyz: what to scale local positions by, to cover for thinned neighbours. w: falls from 1 to 0
// before the instance is itself thinned away.
vec4 myr_thinning(MyrInstance instance) {
    uint set = myr_drawn_set();
    if ((myr_drawn_flags() & MYR_SET_THINS) == 0u)
        return vec4(1.0);
    float share = myr_kept_share(set, distance(instance.position, myr_lod_eye()));
    return vec4(myr_growth(set, share), myr_presence(share, instance.rank));
}

#define myr_custom(instance) \
    myr_custom_data[myr_pages[(instance).slot >> MYR_PAGE_BITS].custom + (instance).slot % MYR_PAGE_SIZE].value
