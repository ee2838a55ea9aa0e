// Copies many small uploads from one staged buffer to their places, a work group each.
#include "pass.glsl"

#define LANES 32u
layout(local_size_x = LANES) in;

layout(std430, binding = MYR_BIND_RECORDS) writeonly buffer Target { uint target[]; };
layout(std430, binding = MYR_BIND_SCRATCH) readonly buffer Staged { uint staged[]; };

void main() {
    uint first_patch = load_pass().first_patch, at = first_patch + gl_WorkGroupID.x * MYR_PATCH_WORDS;
    if (first_patch == 0u) // data comes first, so there is none: see settle_on_gpu
        return;
    uint to = staged[at], from = staged[at + 1u] >> MYR_PATCH_COUNT_BITS;
    uint count = staged[at + 1u] % (1u << MYR_PATCH_COUNT_BITS);
    for (uint k = gl_LocalInvocationID.x; k < count; k += LANES)
        target[to + k] = staged[from + k];
}
