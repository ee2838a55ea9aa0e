#include "gpu/meter.h"

enum { COUNTER_BYTES = MYR_COUNTER_WORDS * sizeof(uint32_t) };

void myr_meter_free(myr_device *device, myr_meter *meter) {
    for (int f = 0; f < MYR_METER_FRAMES; f++) {
        myr_metered_frame *frame = &meter->frames[f];
        for (size_t i = 0; !device->lost && i < frame->spans.count; i++)
            device->gl.DeleteQueries(2, frame->spans.items[i].queries);
        if (frame->fence && !device->lost)
            device->gl.DeleteSync(frame->fence);
        myr_buffer_free(device, &frame->copy);
        myr_free(&device->env, frame->spans.items);
    }
}

static void read_times(const GladGLContext *gl, const myr_metered_frame *frame,
                       double milliseconds[MYR_STAGES]) {
    /* With a query buffer bound, GL would take our pointers for offsets into it. */
    GLint query_buffer = 0;
    if (gl->ARB_query_buffer_object)
        gl->GetIntegerv(GL_QUERY_BUFFER_BINDING, &query_buffer);
    if (query_buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, 0);
    memset(milliseconds, 0, MYR_STAGES * sizeof *milliseconds);
    for (size_t i = 0; i < frame->used; i++) {
        GLuint64 times[2] = {0};
        for (int k = 0; k < 2; k++)
            gl->GetQueryObjectui64v(frame->spans.items[i].queries[k], GL_QUERY_RESULT, &times[k]);
        milliseconds[frame->spans.items[i].stage] += (double)(times[1] - times[0]) * 1e-6;
    }
    if (query_buffer)
        gl->BindBuffer(GL_QUERY_BUFFER, (GLuint)query_buffer);
}

void myr_meter_poll(myr_device *device, myr_meter *meter) {
    const GladGLContext *gl = &device->gl;
    for (int f = 0; f < MYR_METER_FRAMES; f++) {
        myr_metered_frame *frame = &meter->frames[f];
        if (!frame->fence || gl->ClientWaitSync(frame->fence, 0, 0) == GL_TIMEOUT_EXPIRED)
            continue;
        gl->DeleteSync(frame->fence);
        frame->fence = NULL;
        if (frame->frame < meter->latest.frame)
            continue;
        meter->latest.frame = frame->frame;
        memcpy(meter->latest.tested, frame->tested, sizeof frame->tested);
        gl->BindBuffer(GL_COPY_READ_BUFFER, frame->copy.name);
        gl->GetBufferSubData(GL_COPY_READ_BUFFER, 0, COUNTER_BYTES, meter->latest.counters);
        read_times(gl, frame, meter->latest.milliseconds);
    }
}

static void send_off(const myr_device *device, myr_metered_frame *frame, const myr_buffer *tally) {
    const GladGLContext *gl = &device->gl;
    myr_buffer_barrier(device);
    gl->BindBuffer(GL_COPY_READ_BUFFER, tally->name);
    gl->BindBuffer(GL_COPY_WRITE_BUFFER, frame->copy.name);
    gl->CopyBufferSubData(GL_COPY_READ_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0, COUNTER_BYTES);
    myr_buffer_zero(device, tally, 0, COUNTER_BYTES);
    frame->fence = gl->FenceSync(GL_SYNC_GPU_COMMANDS_COMPLETE, 0);
}

myr_result myr_meter_turn(myr_device *device, myr_meter *meter, const myr_buffer *tally,
                          uint64_t frame, bool measure) {
    if (meter->current)
        send_off(device, meter->current, tally);
    meter->current = NULL;
    if (!measure)
        return MYR_OK;
    myr_meter_poll(device, meter);
    for (int f = 0; f < MYR_METER_FRAMES; f++) {
        myr_metered_frame *idle = &meter->frames[f];
        if (idle->fence)
            continue;
        MYR_TRY(myr_buffer_reserve(device, &idle->copy, COUNTER_BYTES, MYR_READ_BACK,
                                   "myriad counters"));
        idle->frame = frame;
        idle->used = 0;
        memset(idle->tested, 0, sizeof idle->tested);
        meter->current = idle;
        break;
    }
    return MYR_OK;
}

myr_result myr_meter_reserve(myr_device *device, myr_meter *meter, size_t spans) {
    myr_metered_frame *frame = meter->current;
    if (!frame)
        return MYR_OK;
    MYR_TRY(MYR_RESERVE(&device->env, &frame->spans, frame->used + spans));
    while (frame->spans.count < frame->used + spans)
        device->gl.GenQueries(2, MYR_PUSH(&frame->spans).queries);
    return MYR_OK;
}

/* Timestamps, because the host may have a GL_TIME_ELAPSED query of its own running. */
void myr_meter_start(const myr_device *device, myr_meter *meter, myr_stage stage) {
    if (!meter->current)
        return;
    myr_span *span = &meter->current->spans.items[meter->current->used];
    span->stage = stage;
    device->gl.QueryCounter(span->queries[0], GL_TIMESTAMP);
}

void myr_meter_stop(const myr_device *device, myr_meter *meter) {
    if (meter->current)
        device->gl.QueryCounter(meter->current->spans.items[meter->current->used++].queries[1],
                                GL_TIMESTAMP);
}
