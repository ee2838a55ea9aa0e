// A pass's uniforms.
#define MYR_GLSL
#include "layout.h"

layout(location = 0) uniform uint pass_words[MYR_PASS_WORDS];

// Fills `value` from `words`, a field at a time.
#define MYR_LOAD(name) value.name = MYR_WORDS[at++];

myr_gpu_pass load_pass() {
    myr_gpu_pass value;
    uint at = 0u;
#define MYR_WORDS pass_words
    MYR_PASS_FIELDS(MYR_LOAD)
#undef MYR_WORDS
    return value;
}
