/* The CPU half of culling: walks each set's cells, and lists the pages that are left as jobs. */
#ifndef MYR_VISIBILITY_PLAN_H
#define MYR_VISIBILITY_PLAN_H

#include "visibility/context.h"

/* Starts a myr_cull call with no wave open. */
myr_result myr_plan_begin(myr_context *context);

/* Adds the view's work to the open waves, and fills its shares and runs. `lod_view` may be the
 * view itself. */
myr_result myr_plan_view(myr_context *context, myr_view_data *view, const myr_view_data *lod_view,
                         const myr_gpu_view *description);

static inline uint32_t myr_wave_entry_words(const myr_wave *wave) {
    return wave->attributes ? MYR_EXPANDED_WORDS : 1;
}

#endif
