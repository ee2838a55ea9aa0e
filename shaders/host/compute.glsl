// MYR_GLSL_COMPUTE: see docs/shaders.md.
#define MYR_ACCESS
#include "records.glsl"

uniform uint myr_target; // myr_set_dispatch sets it

struct MyrSlot {
    vec3 position; // in the set's space
    vec4 rotation;
    vec3 scale;
    vec4 color;
    bool hidden;
};

#define MYR_TARGET_PAGE myr_pages[myr_sets[myr_target].first_page]

uint myr_capacity() {
    return myr_sets[myr_target].capacity;
}

// Slots from here on are not drawn.
uint myr_count() {
    return MYR_TARGET_PAGE.count;
}

void myr_set_count(uint count) {
    MYR_TARGET_PAGE.count = min(count, myr_capacity());
}

MyrSlot myr_read(uint slot) {
    slot = min(slot, myr_capacity() - 1u);
    uint row = MYR_TARGET_PAGE.details + 2u * slot;
    uvec4 place = myr_rows[MYR_TARGET_PAGE.places + slot], look = myr_rows[row];
    return MyrSlot(uintBitsToFloat(place.xyz), uintBitsToFloat(myr_rows[row + 1u]),
                   uintBitsToFloat(look.xyz), unpackUnorm4x8(look.w), (place.w & MYR_HIDDEN) != 0u);
}

// As myr_record_remember and myr_record_jump do. What was hidden has just appeared.
void myr_remember(uint slot, bool teleport) {
    uint row = MYR_TARGET_PAGE.previous + slot * MYR_PREVIOUS_ROWS, frame = myr_sets[0].space.frame;
    uint stamp = myr_rows[row + 3u].w;
    MyrSlot old = myr_read(slot);
    if (teleport || old.hidden) {
        myr_rows[row + 3u].w = ~frame;
    } else if (stamp != frame && stamp != ~frame) {
        mat3 basis = myr_compose(old.rotation, old.scale);
        for (int c = 0; c < 3; c++)
            myr_rows[row + uint(c)] = floatBitsToUint(vec4(basis[c], old.position[c]));
        myr_rows[row + 3u] = uvec4(0u, 0u, 0u, frame);
    }
}

// A slot past the capacity is ignored.
void myr_write(uint slot, MyrSlot value, bool teleport) {
    if (slot >= myr_capacity())
        return;
    if ((myr_sets[myr_target].flags & MYR_SET_PREVIOUS) != 0u)
        myr_remember(slot, teleport);
    // The cull pass seldom reads more than the first row, so its tag sums up the others.
    // Bits are compared, because a driver may assume that floats are never NaN.
    uvec3 sizes = floatBitsToUint(value.position) & 0x7fffffffu;
    sizes = max(sizes, floatBitsToUint(value.scale) & 0x7fffffffu);
    uint turn = floatBitsToUint(dot(value.rotation, value.rotation));
    bool valid = all(lessThanEqual(sizes, uvec3(floatBitsToUint(1e12)))) &&
                 turn > floatBitsToUint(1e-24) && turn < floatBitsToUint(1e25);
    MyrStored scaled;
    myr_take_scale(scaled, value.scale);
    uint tag = value.hidden ? MYR_HIDDEN
               : !valid     ? MYR_INVALID
                            : (scaled.mirrored ? MYR_MIRRORED : 0u) | (floatBitsToUint(scaled.stretch) >> MYR_STRETCH_SHIFT) + 1u;
    uint row = MYR_TARGET_PAGE.details + 2u * slot;
    myr_rows[MYR_TARGET_PAGE.places + slot] = uvec4(floatBitsToUint(value.position), tag);
    myr_rows[row] = uvec4(floatBitsToUint(value.scale), packUnorm4x8(value.color));
    myr_rows[row + 1u] = floatBitsToUint(value.rotation);
}

void myr_write(uint slot, MyrSlot value) {
    myr_write(slot, value, false);
}

#define myr_custom(slot) myr_custom_data[MYR_TARGET_PAGE.custom + min(slot, myr_capacity() - 1u)].value
