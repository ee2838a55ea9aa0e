#include "base/list.h"

myr_result myr_list_grow(myr_env *env, void *items_field, size_t *capacity, size_t needed,
                         size_t size) {
    const size_t grown = MYR_MAX(needed, *capacity + *capacity / 2);
    void *items = NULL;
    memcpy((void *)&items, items_field, sizeof items);
    items = myr_realloc(env, items, grown, size);
    if (!items)
        return MYR_ERROR_MEMORY;
    memcpy(items_field, (const void *)&items, sizeof items);
    *capacity = grown;
    return MYR_OK;
}

size_t myr_list_place(const void *items, size_t count, size_t size, const void *key,
                      bool (*below)(const void *item, const void *key)) {
    size_t first = 0;
    while (first < count) {
        const size_t middle = (first + count) / 2;
        if (below((const uint8_t *)items + middle * size, key))
            first = middle + 1;
        else
            count = middle;
    }
    return first;
}
