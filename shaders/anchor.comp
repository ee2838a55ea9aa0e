// When the frame's origin moves, so does the anchor of every set that has a parent. Moving them here
// spares the CPU a visit to each; myr_placement_anchor is the same sum.
#include "pass.glsl"

layout(local_size_x = MYR_ANCHOR_LANES) in;

layout(std430, binding = MYR_BIND_SETS) buffer Sets { myr_gpu_set sets[]; };

double double_at(uint set, uint index) {
    return packDouble2x32(uvec2(sets[set].to_anchor[2u * index], sets[set].to_anchor[2u * index + 1u]));
}

dvec3 column(uint set, uint index) {
    return dvec3(double_at(set, 3u * index), double_at(set, 3u * index + 1u), double_at(set, 3u * index + 2u));
}

void main() {
    uint set = gl_GlobalInvocationID.x;
    if (set >= load_pass().set_count || (sets[set].flags & MYR_SET_PARENT) == 0u ||
        sets[set].space.frame == sets[0].space.frame) // then it has just been uploaded
        return;
    precise dvec3 away = column(0u, 3u) - column(set, 3u);
    precise dvec3 anchor = column(set, 0u) * away.x + column(set, 1u) * away.y + column(set, 2u) * away.z;
    precise vec3 high = vec3(anchor), low = vec3(anchor - dvec3(high));
    sets[set].previous_space = sets[set].space;
    sets[set].space.anchor_high = high;
    sets[set].space.anchor_low = low;
}
