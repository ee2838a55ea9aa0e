/* The GL side of drawing. */
#ifndef MYR_GPU_SUBMIT_H
#define MYR_GPU_SUBMIT_H

#include "gpu/host_state.h"
#include "gpu/source.h"

typedef struct myr_submitter {
    myr_device *device;
    bool attributes;
    myr_host_state saved;
    myr_draw_call last;
    GLint front_face; /* the host's, once it has been needed */
    bool restarts;
} myr_submitter;

/* Where GL is not as the camera said, culling could have removed something visible. */
myr_result myr_check_draw_state(myr_device *device, const myr_camera *camera);

/* Fills in what a draw call takes from its source. Changes MYR_STATE_DRAW. */
void myr_describe_source(myr_device *device, myr_source *source, myr_delivery delivery,
                         myr_draw_call *call);

void myr_submit_begin(myr_device *device, bool attributes, const char *label,
                      myr_submitter *submitter);
void myr_submit(myr_submitter *submitter, const myr_draw_call *call);
void myr_submit_end(myr_submitter *submitter);

#endif
