// A pass's uniforms.
#define MYR_GLSL
#include "layout.h"

// NVIDIA's compiler spends long on each branch, early return and loop that it unrolls. So simple
// choices are masks, and only the loops that gain from it are unrolled. Others ignore the pragma.
#ifndef UNROLLED
#pragma optionNV(unroll none)
#endif
#define only_if(condition, value) (-uint(condition) & (value))
#define FOR_FOUR(k, first, statement) \
    { uint k = first; statement; } { uint k = first + 1u; statement; } \
    { uint k = first + 2u; statement; } { uint k = first + 3u; statement; }
#define FOR_EIGHT(k, statement) FOR_FOUR(k, 0u, statement) FOR_FOUR(k, 4u, statement)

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
