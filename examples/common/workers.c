#include "common/workers.h"

#include "common/base.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct job_list {
    void (*job)(void *data, uint32_t index);
    void *data;
    uint32_t count;
    atomic_uint taken;
} job_list;

static void *work(void *shared) {
    job_list *list = shared;
    for (uint32_t index = list->taken++; index < list->count; index = list->taken++)
        list->job(list->data, index);
    return NULL;
}

void workers_run(void *user, void (*job)(void *data, uint32_t index), void *data, uint32_t count) {
    (void)user;
    job_list list = {job, data, count};
    pthread_t threads[WORKERS - 1];
    const uint32_t helpers = (count < WORKERS ? count : WORKERS) - 1;
    for (uint32_t t = 0; t < helpers; t++)
        if (pthread_create(&threads[t], NULL, work, &list) != 0)
            die("Cannot start a thread.");
    work(&list);
    for (uint32_t t = 0; t < helpers; t++)
        pthread_join(threads[t], NULL);
}
