/* Brings GPU counters and timings back through fences, with no wait. */
#ifndef MYR_GPU_METER_H
#define MYR_GPU_METER_H

#include "gpu/buffer.h"

#define MYR_METER_FRAMES 4
#define MYR_TALLY_VIEWS (MYR_MAX_VIEWS + 1)
#define MYR_COUNTER_WORDS (MYR_TALLY_VIEWS * MYR_TALLY_WORDS) /* the front of the tally buffer */

typedef enum myr_stage {
    MYR_STAGE_UPLOAD,
    MYR_STAGE_CULL,
    MYR_STAGE_PYRAMID,
    MYR_STAGE_LATE_CULL,
    MYR_STAGE_DRAW,
    MYR_STAGES
} myr_stage;

typedef struct myr_span {
    GLuint queries[2];
    myr_stage stage;
} myr_span;

typedef struct myr_reading_set {
    uint64_t frame;
    uint64_t tested[MYR_TALLY_VIEWS];
    uint32_t counters[MYR_COUNTER_WORDS];
    double milliseconds[MYR_STAGES];
} myr_reading_set;

typedef struct myr_metered_frame {
    uint64_t frame;
    uint64_t tested[MYR_TALLY_VIEWS];
    MYR_LIST(myr_span) spans; /* all have queries; the first `used` are this frame's */
    size_t used;
    myr_buffer copy;
    GLsync fence;
} myr_metered_frame;

typedef struct myr_meter {
    myr_metered_frame frames[MYR_METER_FRAMES];
    myr_metered_frame *current; /* null unless this frame is measured */
    myr_reading_set latest;
} myr_meter;

void myr_meter_free(myr_device *device, myr_meter *meter);

/* Sends off the last frame's readings and, if asked, starts this one's. A frame goes unmeasured
 * while the GPU is MYR_METER_FRAMES behind. Changes MYR_STATE_COPY, as myr_meter_poll does. */
myr_result myr_meter_turn(myr_device *device, myr_meter *meter, const myr_buffer *tally,
                          uint64_t frame, bool measure);
void myr_meter_poll(myr_device *device, myr_meter *meter);

/* Makes room for this many more spans; after that, starting and stopping cannot fail. */
myr_result myr_meter_reserve(myr_device *device, myr_meter *meter, size_t spans);
void myr_meter_start(const myr_device *device, myr_meter *meter, myr_stage stage);
void myr_meter_stop(const myr_device *device, myr_meter *meter);

#endif
