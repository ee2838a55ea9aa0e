/* Growing arrays, and chains through the objects themselves. */
#ifndef MYR_BASE_LIST_H
#define MYR_BASE_LIST_H

#include "base/env.h"

#define MYR_LIST(type)                                                                             \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

myr_result myr_list_grow(myr_env *env, void *items_field, size_t *capacity, size_t needed,
                         size_t size);

/* Makes room for `total` items. Pushing into reserved room cannot fail. */
#define MYR_RESERVE(env, list, total)                                                              \
    ((total) <= (list)->capacity ? MYR_OK                                                          \
                                 : myr_list_grow(env, (void *)&(list)->items, &(list)->capacity,   \
                                                 total, sizeof((list)->items[0])))
#define MYR_RESERVE_MORE(env, list, more) MYR_RESERVE(env, list, (list)->count + (more))
#define MYR_PUSH(list) ((list)->items[(list)->count++])

/* In a sorted list, the place of the first item that is not `below` the key. */
size_t myr_list_place(const void *items, size_t count, size_t size, const void *key,
                      bool (*below)(const void *item, const void *key));
#define MYR_PLACE(list, key, below)                                                                \
    myr_list_place((const void *)(list)->items, (list)->count, sizeof((list)->items[0]), key, below)

/* These keep the order. */
#define MYR_INSERT(list, at)                                                                       \
    (memmove((void *)((list)->items + (at) + 1), (void *)((list)->items + (at)),                   \
             ((list)->count++ - (at)) * sizeof((list)->items[0])),                                 \
     (list)->items)[at]
#define MYR_ERASE(list, at)                                                                        \
    memmove((void *)((list)->items + (at)), (void *)((list)->items + (at) + 1),                    \
            (--(list)->count - (at)) * sizeof((list)->items[0]))

/* An item's `link` points to whatever points to it, so that it can leave without a search. */
#define MYR_LINK(first, item, next, link)                                                          \
    do {                                                                                           \
        if (((item)->next = *(first)))                                                             \
            (item)->next->link = &(item)->next;                                                    \
        *((item)->link = (first)) = (item);                                                        \
    } while (0)

#define MYR_UNLINK(item, next, link)                                                               \
    do {                                                                                           \
        if ((*(item)->link = (item)->next))                                                        \
            (item)->next->link = (item)->link;                                                     \
    } while (0)

#endif
