/* The CPU half of culling: walks each set's cells, and lists the pages that are left. */
#ifndef MYR_VISIBILITY_PLAN_H
#define MYR_VISIBILITY_PLAN_H

#include "visibility/context.h"

/* Adds the view's work to the open waves, and fills its shares and runs. `lod_view` may be the
 * view itself. */
myr_result myr_plan_view(myr_context *context, myr_view_data *view, const myr_view_data *lod_view,
                         const myr_gpu_view *description);

#endif
