/* The geometry sources, and the groups of parts that one multi-draw can take, shared by models. */
#ifndef MYR_SCENE_CATALOG_H
#define MYR_SCENE_CATALOG_H

#include "gpu/source.h"

typedef struct myr_group {
    myr_source *source;
    uint32_t material, users, next_free;
} myr_group;

typedef struct myr_rank {
    uint64_t key; /* by source, then material */
    uint32_t group;
} myr_rank;

typedef struct myr_catalog {
    MYR_LIST(myr_source *) sources; /* in the order of their keys */
    MYR_LIST(myr_group) groups;
    MYR_LIST(myr_rank) ranked; /* the groups in use */
    uint32_t first_free, serials;
} myr_catalog;

void myr_catalog_free(const myr_env *env, myr_catalog *catalog);

myr_result myr_source_acquire(myr_env *env, myr_catalog *catalog, const myr_source_key *key,
                              myr_source **source);
void myr_source_release(myr_device *device, myr_catalog *catalog, myr_source *source);

myr_result myr_group_acquire(myr_env *env, myr_catalog *catalog, myr_source *source,
                             uint32_t material, uint32_t *group);
void myr_group_release(myr_catalog *catalog, uint32_t group);

#endif
