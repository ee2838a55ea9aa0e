/* The simplest job system that myr_hooks.run_jobs can use. An engine would give its own. */
#ifndef EXAMPLES_WORKERS_H
#define EXAMPLES_WORKERS_H

#include <stdint.h>

#define WORKERS 8u

/* On up to WORKERS threads, the caller's among them. */
void workers_run(void *user, void (*job)(void *data, uint32_t index), void *data, uint32_t count);

#endif
