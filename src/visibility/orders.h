/* Decides which draws a segment needs, and sorts a view's draws into multi-draws. */
#ifndef MYR_VISIBILITY_ORDERS_H
#define MYR_VISIBILITY_ORDERS_H

#include "visibility/context.h"

/* A part is drawn mirrored or not, and fading or not. */
#define MYR_VARIANTS 4u

/* Appends to the wave's orders, which have room, and fills in the segment's part of it. */
void myr_orders_add(const myr_context *context, const myr_view_data *view,
                    const myr_frozen_set *set, myr_wave *wave, myr_gpu_segment *segment);

/* Gives places to the orders of the segment wave->first_segment and after; adds their runs to the
 * view. */
myr_result myr_orders_sort(myr_context *context, myr_view_data *view, myr_wave *wave);

#endif
