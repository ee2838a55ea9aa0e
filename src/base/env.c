#include "base/env.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __linux__
#include <sys/mman.h>
#endif

/* Large arrays are read at random, and are filled once. Huge pages spare them most of their TLB
 * misses and page faults. */
static void *ask_for_huge_pages(void *memory, size_t size) {
#ifdef MADV_HUGEPAGE
    const uintptr_t huge = 1 << 21, first = MYR_ROUND_UP((uintptr_t)memory, huge);
    if (memory && size >= 2 * huge)
        madvise((void *)first, ((uintptr_t)memory + size - first) / huge * huge, MADV_HUGEPAGE);
#else
    (void)size;
#endif
    return memory;
}

static void *reallocate_with_libc(void *user, void *memory, size_t size) {
    (void)user;
    if (size > 0)
        return ask_for_huge_pages(realloc(memory, size), size);
    free(memory);
    return NULL;
}

myr_env myr_env_make(const myr_hooks *hooks) {
    myr_env env = {.message = ""};
    if (hooks)
        env.hooks = *hooks;
    if (!env.hooks.reallocate)
        env.hooks.reallocate = reallocate_with_libc;
    return env;
}

void myr_report(myr_env *env, myr_result result, const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)vsnprintf(env->message, sizeof env->message, format, values);
    va_end(values);
    if (env->hooks.on_error)
        env->hooks.on_error(env->hooks.user, result, env->message);
}

myr_result myr_check_value(myr_env *env, const char *name, double value, double least,
                           double most) {
    if (value >= least && value <= most)
        return MYR_OK;
    if (!isfinite(value))
        return MYR_FAIL(env, MYR_ERROR_NOT_FINITE, "`%s` holds %g: give a finite number.", name,
                        value);
    return MYR_FAIL(env, MYR_ERROR_RANGE, "`%s` holds %g: give a value from %g to %g.", name, value,
                    least, most);
}

myr_result myr_check_floats(myr_env *env, const char *name, const float *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        MYR_TRY(myr_check_value(env, name, values[i], -MYR_MAX_MAGNITUDE, MYR_MAX_MAGNITUDE));
    return MYR_OK;
}

myr_result myr_check_doubles(myr_env *env, const char *name, const double *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        MYR_TRY(myr_check_value(env, name, values[i], -MYR_MAX_MAGNITUDE, MYR_MAX_MAGNITUDE));
    return MYR_OK;
}

void *myr_realloc(myr_env *env, void *memory, size_t count, size_t size) {
    void *resized = NULL;
    if (size == 0 || count <= SIZE_MAX / 2 / size)
        resized = env->hooks.reallocate(env->hooks.user, memory, MYR_MAX(count * size, 1));
    if (!resized)
        myr_report(env, MYR_ERROR_MEMORY, "No memory for %g bytes: free some, or ask for less.",
                   (double)count * (double)size);
    return resized;
}

void *myr_alloc(myr_env *env, size_t count, size_t size) {
    return myr_realloc(env, NULL, count, size);
}

void *myr_alloc_zeroed(myr_env *env, size_t count, size_t size) {
    void *memory = myr_alloc(env, count, size);
    return memory ? memset(memory, 0, count * size) : NULL;
}

void myr_free(const myr_env *env, void *memory) {
    if (memory)
        env->hooks.reallocate(env->hooks.user, memory, 0);
}
