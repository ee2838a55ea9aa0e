/* Decides which draws a segment needs, and sorts a view's draws into multi-draws. */
#ifndef MYR_VISIBILITY_ORDERS_H
#define MYR_VISIBILITY_ORDERS_H

#include "visibility/context.h"

/* A part is drawn fading or not, and mirrored or not. */
enum { MYR_VARIANT_FADING = 1, MYR_VARIANT_MIRRORED = 2, MYR_VARIANTS = 4 };

/* Until it is sorted, an order holds its sort bin, its LOD, and whether its mesh is packed. */
static inline uint32_t myr_order_key(const myr_part_key *part, uint32_t variant) {
    return ((part->group * MYR_VARIANTS + variant) * MYR_MAX_LODS + part->lod) << 1 | part->packed;
}

/* Appends to the wave's orders, which have room, as scatter.comp expects them. */
static inline void myr_orders_add(myr_wave *wave, const myr_part_key *parts, uint32_t part_count,
                                  uint32_t flags, uint32_t layers) {
    const uint32_t flipped = flags & MYR_DRAW_MIRRORED ? MYR_VARIANT_MIRRORED : 0;
    uint32_t *order = wave->orders.items + wave->orders.count;
    for (const myr_part_key *part = parts; part < parts + part_count; part++) {
        const uint32_t key = part->layers & layers ? myr_order_key(part, flipped) : MYR_NONE;
        const uint32_t variant = key == MYR_NONE ? 0 : 2 * MYR_MAX_LODS; /* its lowest bit */
        *order++ = key;
        if (flags & MYR_SET_MIRRORS)
            *order++ = key ^ variant * MYR_VARIANT_MIRRORED;
        if (flags & MYR_SET_FADES)
            *order++ = key ^ variant * MYR_VARIANT_FADING;
        if (flags & MYR_SET_FADES && flags & MYR_SET_MIRRORS)
            *order++ = key ^ variant * (MYR_VARIANT_FADING | MYR_VARIANT_MIRRORED);
    }
    wave->orders.count = (size_t)(order - wave->orders.items);
}

/* Gives places to the orders of the segment wave->first_segment and after; adds their runs to the
 * view. */
myr_result myr_orders_sort(myr_context *context, myr_view_data *view, myr_wave *wave);

/* Chains the view's runs by material, once it has them all. */
void myr_runs_index(myr_view_data *view);

#endif
