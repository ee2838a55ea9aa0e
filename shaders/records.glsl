// Reads stored instances; src/records/fields.h is the writer.
#define MYR_GLSL
#include "layout.h"

#ifndef MYR_ACCESS
#define MYR_ACCESS readonly
#endif

// The cull passes are compiled for the scene at hand.
#ifdef MYR_ONLY_FORMAT
#define myr_format_of(flags) MYR_ONLY_FORMAT
#else
#define myr_format_of(flags) ((flags) & MYR_FORMAT_MASK)
#endif
#ifdef MYR_NO_PARENTS
#define myr_has_parent(flags) false
#else
#define myr_has_parent(flags) (((flags) & MYR_SET_PARENT) != 0u)
#endif

layout(std430, binding = MYR_RECORDS_BINDING) MYR_ACCESS buffer MyrRecords { uvec4 myr_rows[]; };
layout(std430, binding = MYR_PAGES_BINDING) MYR_ACCESS buffer MyrPages { myr_gpu_page myr_pages[]; };
layout(std430, binding = MYR_SETS_BINDING) readonly buffer MyrSets { myr_gpu_set myr_sets[]; };

struct MyrStored {
    vec3 high, low; // the position is their sum
    mat3 columns;   // affine: the basis; otherwise the first is the scale
    uvec4 turn;     // the rotation, still packed
    float stretch;
    bool mirrored, hidden, invalid;
    uint color, id;
};

// PCG-RXS-M-XS, from Jarzynski and Olano, "Hash Functions for GPU Rendering" (2020).
uint myr_hash(uint value) {
    uint state = value * 747796405u + 2891336453u;
    uint word = (state >> (state >> 28) + 4u ^ state) * 277803737u;
    return word >> 22 ^ word;
}

ivec3 myr_signed_halves(uint xy, uint z) {
    return ivec3(xy << 16, xy, z << 16) >> 16;
}

mat3 myr_compose(vec4 q, vec3 scale) {
    vec3 twice = q.xyz * (2.0 / dot(q, q));
    vec3 squares = q.xyz * twice, pairs = q.yzx * twice.zxy, turns = q.w * twice;
    return mat3(vec3(1.0 - squares.y - squares.z, pairs.z + turns.z, pairs.y - turns.y) * scale.x,
                vec3(pairs.z - turns.z, 1.0 - squares.x - squares.z, pairs.x + turns.x) * scale.y,
                vec3(pairs.y + turns.y, pairs.x - turns.x, 1.0 - squares.x - squares.y) * scale.z);
}

void myr_take_scale(inout MyrStored stored, vec3 scale) {
    stored.stretch = max(abs(scale.x), max(abs(scale.y), abs(scale.z)));
    stored.mirrored = scale.x < 0.0 ^^ scale.y < 0.0 ^^ scale.z < 0.0;
}

MyrStored myr_load(uint flags, uint set, myr_gpu_page page, uint index) {
    MyrStored stored;
    uint format = myr_format_of(flags);
    uvec4 place = myr_rows[page.places + index];
    stored.high = uintBitsToFloat(place.xyz);
    stored.low = vec3(0.0);
    stored.turn = place;
    uint tag = place.w;
    uvec3 scale;
    uvec4 third = uvec4(0u);
    if (format == MYR_COMPACT) {
        ivec3 steps = ivec3(place.x, place.x >> 16, place.y) & 0xffff;
        ivec3 laps = page.window + 255 - (steps >> MYR_WINDOW_BITS) >> 16u - MYR_WINDOW_BITS;
        stored.high = vec3(laps) * (65536.0 * myr_sets[set].step);
        stored.low = vec3(steps) * myr_sets[set].step;
        uvec4 tags = myr_rows[page.details + (index >> 2)];
        tags.xy = (index & 2u) != 0u ? tags.zw : tags.xy;
        tag = (index & 1u) != 0u ? tags.y : tags.x;
        stored.color = place.w;
        uint size = place.y >> 16 & 0x1fffu;
        size = size == 0u ? 0u : size + (MYR_COMPACT_EXPONENT << 8) << 15;
        scale = uvec3(place.y << 2, place.y << 1, place.y) & 0x80000000u | size;
    } else {
        uint row = page.details + (format == MYR_AFFINE ? 3u : 2u) * index;
        uvec4 a = myr_rows[row], b = myr_rows[row + 1u];
        scale = a.xyz;
        stored.color = a.w;
        stored.turn = b;
        if (format == MYR_AFFINE)
            third = myr_rows[row + 2u];
        uvec2 low_bits = format == MYR_AFFINE ? uvec2(b.w, third.w) : b.xy;
        if (format != MYR_PLAIN && (tag & MYR_PRECISE) != 0u)
            stored.low = vec3(myr_signed_halves(low_bits.x, low_bits.y)) * MYR_LOW_UNIT * stored.high;
    }
    stored.columns = mat3(uintBitsToFloat(scale), uintBitsToFloat(stored.turn.xyz), uintBitsToFloat(third.xyz));
    myr_take_scale(stored, stored.columns[0]);
    if (format == MYR_AFFINE) {
        mat3 gram = transpose(stored.columns) * stored.columns;
        vec3 sums = abs(gram[0]) + abs(gram[1]) + abs(gram[2]);
        stored.stretch = sqrt(max(sums.x, max(sums.y, sums.z)));
        stored.mirrored = determinant(stored.columns) < 0.0;
    }
    stored.hidden = (tag & MYR_HIDDEN) != 0u;
    stored.invalid = format == MYR_PLAIN && (tag & MYR_INVALID) != 0u;
    stored.id = format == MYR_PLAIN ? uint(page.window.x) * MYR_PAGE_SIZE + index : tag & MYR_ID_MASK;
    return stored;
}

// Apart from myr_load, because culling seldom needs it.
mat3 myr_basis(uint flags, MyrStored stored) {
    uint format = myr_format_of(flags);
    uvec4 bits = stored.turn;
    vec4 turn = uintBitsToFloat(bits);
    if (format == MYR_FULL) {
        turn = vec4(ivec4(uvec4(bits.z << 16, bits.z, bits.w << 16, bits.w) & 0xffff0000u |
                          uvec4(bits.y) >> uvec4(4u, 8u, 12u, 16u) & 0xf000u));
    } else if (format == MYR_COMPACT) {
        vec3 small = (vec3(uvec3(bits.z, bits.z >> 10, bits.z >> 20) & 1023u) - 511.0) / MYR_COMPACT_TURN;
        turn = vec4(sqrt(1.0 - dot(small, small)), small);
        turn = (bits.z & 0x40000000u) != 0u ? turn.wxyz : turn;
        turn = (bits.z & 0x80000000u) != 0u ? turn.zwxy : turn;
    }
    return format == MYR_AFFINE ? stored.columns : myr_compose(turn, stored.columns[0]);
}

// The large parts cancel first, so what is near the origin is exact however far the origin is.
vec3 myr_place(myr_gpu_space space, uint flags, vec3 high, vec3 low) {
    precise vec3 position = (high - space.anchor_high) + (low - space.anchor_low);
    if (myr_has_parent(flags))
        position = space.basis[0] * position.x + space.basis[1] * position.y + space.basis[2] * position.z;
    return position;
}

mat3 myr_turn(myr_gpu_space space, uint flags, mat3 basis) {
    return myr_has_parent(flags) ? space.basis * basis : basis;
}

uint myr_space_of(uint set, uint flags) {
    return myr_has_parent(flags) ? set : 0u;
}

// Declares myr_custom_data[], which myr_custom() indexes. The wrapper gives any type a stride that
// the library can ask GL for.
#define MYR_DECLARE_CUSTOM(Type) \
    struct MyrCustomSlot { Type value; }; \
    layout(std430, binding = MYR_RECORDS_BINDING) MYR_ACCESS buffer MyrCustom { MyrCustomSlot myr_custom_data[]; }
