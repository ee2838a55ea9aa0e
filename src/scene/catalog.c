#include "scene/catalog.h"

#include <string.h>

void myr_catalog_free(const myr_env *env, myr_catalog *catalog) {
    myr_free(env, (void *)catalog->sources.items);
    myr_free(env, catalog->groups.items);
    myr_free(env, catalog->ranked.items);
}

myr_result myr_source_acquire(myr_env *env, myr_catalog *catalog, const myr_source_key *key,
                              myr_source **source) {
    size_t at = 0;
    while (at < catalog->sources.count &&
           memcmp(&catalog->sources.items[at]->key, key, sizeof *key) != 0)
        at++;
    if (at == catalog->sources.count) {
        MYR_TRY(MYR_RESERVE_MORE(env, &catalog->sources, 1));
        myr_source *fresh = myr_alloc(env, 1, sizeof *fresh);
        if (!fresh)
            return MYR_ERROR_MEMORY;
        myr_source_init(fresh, key);
        fresh->serial = catalog->serials++;
        MYR_PUSH(&catalog->sources) = fresh;
    }
    *source = catalog->sources.items[at];
    (*source)->users++;
    /* Its arenas may grow now; or the host may have made new buffers under the old names. */
    (*source)->stale = true;
    return MYR_OK;
}

void myr_source_release(myr_device *device, myr_catalog *catalog, myr_source *source) {
    if (--source->users > 0)
        return;
    size_t at = 0;
    while (catalog->sources.items[at] != source)
        at++;
    catalog->sources.items[at] = catalog->sources.items[--catalog->sources.count];
    myr_source_free(device, source);
    myr_free(&device->env, source);
}

static void renumber(myr_catalog *catalog, size_t first) {
    for (size_t rank = first; rank < catalog->ranked.count; rank++)
        catalog->groups.items[catalog->ranked.items[rank]].rank = (uint32_t)rank;
}

static uint64_t sort_key(const myr_source *source, uint32_t material) {
    return (uint64_t)source->serial << 32 | material;
}

myr_result myr_group_acquire(myr_env *env, myr_catalog *catalog, myr_source *source,
                             uint32_t material, uint32_t *group) {
    size_t rank = 0;
    for (size_t end = catalog->ranked.count; rank < end;) {
        const size_t middle = (rank + end) / 2;
        myr_group *known = &catalog->groups.items[catalog->ranked.items[middle]];
        if (known->source == source && known->material == material) {
            known->users++;
            *group = catalog->ranked.items[middle];
            return MYR_OK;
        }
        if (sort_key(known->source, known->material) < sort_key(source, material))
            rank = middle + 1;
        else
            end = middle;
    }
    MYR_TRY(MYR_RESERVE(env, &catalog->groups, catalog->ranked.count + 1));
    MYR_TRY(MYR_RESERVE_MORE(env, &catalog->ranked, 1));
    const bool full = catalog->ranked.count == catalog->groups.count;
    for (*group = full ? (uint32_t)catalog->groups.count++ : 0;
         !full && catalog->groups.items[*group].users > 0;)
        ++*group;
    catalog->groups.items[*group] = (myr_group){source, material, 1, 0};
    uint32_t *ranked = catalog->ranked.items;
    memmove(ranked + rank + 1, ranked + rank, (catalog->ranked.count++ - rank) * sizeof *ranked);
    ranked[rank] = *group;
    renumber(catalog, rank);
    return MYR_OK;
}

void myr_group_release(myr_catalog *catalog, uint32_t group) {
    if (--catalog->groups.items[group].users > 0)
        return;
    const size_t rank = catalog->groups.items[group].rank;
    uint32_t *ranked = catalog->ranked.items;
    memmove(ranked + rank, ranked + rank + 1, (--catalog->ranked.count - rank) * sizeof *ranked);
    renumber(catalog, rank);
}
