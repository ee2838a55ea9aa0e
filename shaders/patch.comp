// Copies many small uploads from one staged buffer to their places, a work group each; or,
// with no patches, a buffer to its larger successor.
#include "pass.glsl"

#define LANES 32u
layout(local_size_x = LANES) in;

layout(std430, binding = MYR_BIND_RECORDS) writeonly buffer Target { uint target[]; };
layout(std430, binding = MYR_BIND_SCRATCH) readonly buffer Staged { uint staged[]; };

void main() {
    myr_gpu_pass pass = load_pass();
    for (uint k = gl_GlobalInvocationID.x; k < pass.copied_words; k += gl_NumWorkGroups.x * LANES)
        target[k] = staged[k];
    if (pass.first_patch == 0u) // their data comes before them
        return;
    uint at = pass.first_patch + gl_WorkGroupID.x * MYR_PATCH_WORDS;
    uint to = staged[at], from = staged[at + 1u] >> MYR_PATCH_COUNT_BITS;
    uint count = staged[at + 1u] % (1u << MYR_PATCH_COUNT_BITS);
    for (uint k = gl_LocalInvocationID.x; k < count; k += LANES)
        target[to + k] = staged[from + k];
}
