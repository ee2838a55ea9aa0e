/* The host's hooks: every allocation and every error goes through here. */
#ifndef MYR_BASE_ENV_H
#define MYR_BASE_ENV_H

#include <myriad/myriad.h>

#include <string.h>

#ifdef __GNUC__
#define MYR_PRINTF(format_at, values_at) __attribute__((format(printf, format_at, values_at)))
/* To the second-level cache, which has more misses in flight than the first. Without the `asm`, GCC
 * takes a function that only prefetches to do nothing, and drops its calls. */
#define MYR_PREFETCH(address)                                                                      \
    do {                                                                                           \
        __builtin_prefetch(address, 0, 2);                                                         \
        __asm__ volatile("");                                                                      \
    } while (0)
#define MYR_INLINE inline __attribute__((always_inline))
#define MYR_NO_INLINE __attribute__((noinline))
#else
#define MYR_PRINTF(format_at, values_at)
#define MYR_PREFETCH(address) ((void)(address))
#define MYR_INLINE inline
#define MYR_NO_INLINE
#endif

/* `bits` is not 0. */
static inline uint32_t myr_lowest_bit(uint32_t bits) {
#ifdef __GNUC__
    return (uint32_t)__builtin_ctz(bits);
#else
    uint32_t bit = 0;
    while (!(bits >> bit & 1u))
        bit++;
    return bit;
#endif
}

#define MYR_NONE UINT32_MAX
#define MYR_CACHE_LINE 64u
#define MYR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MYR_MIN(a, b) ((a) < (b) ? (a) : (b))
#define MYR_MAX(a, b) ((a) > (b) ? (a) : (b))
#define MYR_CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define MYR_ROUND_UP(a, b) (MYR_CEIL_DIV(a, b) * (b))

#define MYR_TRY(call)                                                                              \
    do {                                                                                           \
        const myr_result tried = (call);                                                           \
        if (tried != MYR_OK)                                                                       \
            return tried;                                                                          \
    } while (0)

typedef struct myr_env {
    myr_hooks hooks;
    char message[512];
} myr_env;

myr_env myr_env_make(const myr_hooks *hooks);
void myr_report(myr_env *env, myr_result result, const char *format, ...) MYR_PRINTF(3, 4);

/* A macro, so that analysers see which value comes back. */
#define MYR_FAIL(env, result, ...) (myr_report(env, result, __VA_ARGS__), (result))

#define MYR_REQUIRE(env, pointer)                                                                  \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "`%s` must not be null.", #pointer);          \
    } while (0)

/* Each checks that values are finite and lie from `least` to `most`. */
myr_result myr_check_value(myr_env *env, const char *name, double value, double least, double most);
myr_result myr_check_floats(myr_env *env, const char *name, const float *values, size_t count);
myr_result myr_check_doubles(myr_env *env, const char *name, const double *values, size_t count);

/* These report MYR_ERROR_MEMORY themselves when they return null. */
void *myr_alloc(myr_env *env, size_t count, size_t size);
void *myr_alloc_zeroed(myr_env *env, size_t count, size_t size);
void myr_free(const myr_env *env, void *memory);

/* Null `memory` is a new allocation. On failure it is as it was. */
void *myr_realloc(myr_env *env, void *memory, size_t count, size_t size);

#endif
