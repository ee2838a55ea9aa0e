/* A get-proc function whose table passes every call on to the real driver, and on the way counts
 * calls, checks barriers, lowers limits and fails allocations. */
#ifndef TESTS_SPY_H
#define TESTS_SPY_H

#include "common/base.h"

typedef struct spy_state {
    /* Set before the context is made. */
    bool least_limits, no_vertex_storage;
    const char *version;

    bool refuses_programs;

    /* The allocation, CPU or GL, at which this reaches 0 fails. Negative: none does. */
    long fail_after;
    _Atomic long allocations, live_blocks; /* jobs allocate too */
    long dispatches, multi_draws, uploads, read_backs, waits, links;
    const char *violation; /* the first rule that was broken */
} spy_state;

extern spy_state spy;

void spy_reset(void);
myr_proc spy_get_proc(const char *name);
void *spy_reallocate(void *user, void *memory, size_t size);

#endif
