/* The public functions on contexts, frames, views and counters. */
#include "visibility/context.h"

#include "gpu/host_state.h"

#include <stdio.h>

enum { IDLE_FRAMES = 256 }; /* after which a wave's memory is let go */

myr_result myr_context_create(const myr_context_desc *desc, myr_context **context) {
    myr_env env = myr_env_make(desc ? &desc->hooks : NULL);
    MYR_REQUIRE(&env, desc);
    MYR_REQUIRE(&env, desc->get_proc);
    MYR_REQUIRE(&env, context);
    myr_context *made = myr_alloc_zeroed(&env, 1, sizeof *made);
    if (!made)
        return MYR_ERROR_MEMORY;
    made->scene.device.env = env;
    const myr_result result = myr_scene_init(&made->scene, desc);
    made->views = myr_pool_make("view", MYR_MAX_VIEWS, made->scene.sets.salt);
    if (result == MYR_OK)
        *context = made;
    else
        myr_context_destroy(made);
    return result;
}

static void free_wave(myr_device *device, myr_wave *wave) {
    myr_buffer_free(device, &wave->plan);
    myr_buffer_free(device, &wave->results);
    myr_free(&device->env, wave->segments.items);
    myr_free(&device->env, wave->orders.items);
    myr_free(&device->env, wave->jobs.items);
    myr_free(&device->env, wave->pages.items);
    myr_free(&device->env, wave->wholes.items);
    myr_free(&device->env, wave->strips.items);
    myr_free(&device->env, wave);
}

static void free_view(myr_device *device, myr_view_data *view) {
    for (size_t b = 0; b < view->history.count; b++)
        myr_buffer_free(device, &view->history.items[b]);
    myr_buffer_free(device, &view->pyramid);
    myr_free(&device->env, view->history.items);
    myr_free(&device->env, view->shares.items);
    myr_free(&device->env, view->runs.items);
    myr_free(&device->env, view);
}

void myr_context_destroy(myr_context *context) {
    if (!context)
        return;
    myr_device *device = &context->scene.device;
    const myr_env env = device->env;
    for (size_t i = 0; i < context->views.slots.count; i++)
        if (context->views.slots.items[i].object)
            free_view(device, context->views.slots.items[i].object);
    for (size_t i = 0; i < context->waves.count; i++)
        free_wave(device, context->waves.items[i]);
    myr_pool_free(&env, &context->views);
    myr_free(&env, (void *)context->waves.items);
    myr_free(&env, (void *)context->open_waves.items);
    myr_free(&env, context->sort_bins.items);
    myr_free(&env, context->plan_words.items);
    myr_meter_free(device, &context->meter);
    myr_scene_free(&context->scene);
    myr_free(&env, context);
}

void myr_context_abandon(myr_context *context) {
    if (context)
        context->scene.device.lost = true;
    myr_context_destroy(context);
}

const char *myr_last_error(const myr_context *context) {
    return context ? context->scene.device.env.message : "The context is null.";
}

myr_result myr_glsl(myr_context *context, myr_glsl_kind kind, const char **text) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    MYR_REQUIRE(&context->scene.device.env, text);
    return myr_device_glsl(&context->scene.device, kind, text);
}

static myr_result begin(myr_context *context, const myr_frame_desc *desc) {
    myr_scene *scene = &context->scene;
    myr_device *device = &scene->device;
    scene->in_frame = scene->culled = false;
    device->uploaded_bytes = device->dispatches = device->multi_draws = 0;
    context->waves_used = 0;
    context->lod_bias = desc->lod_bias;
    while (context->waves.count > 0 &&
           context->waves.items[context->waves.count - 1]->used_in + IDLE_FRAMES < scene->frame)
        free_wave(device, context->waves.items[--context->waves.count]);
    MYR_TRY(myr_meter_turn(device, &context->meter, &scene->workspace.tally, scene->frame + 1,
                           desc->measure));
    MYR_TRY(myr_meter_reserve(device, &context->meter, 1));
    myr_meter_start(device, &context->meter, MYR_STAGE_UPLOAD);
    const myr_result result = myr_scene_commit(scene, desc);
    myr_meter_stop(device, &context->meter);
    scene->in_frame = result == MYR_OK;
    return result;
}

myr_result myr_frame_begin(myr_context *context, const myr_frame_desc *desc) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_device *device = &context->scene.device;
    const myr_frame_desc given = desc ? *desc : (myr_frame_desc){0};
    MYR_TRY(myr_check_doubles(&device->env, "origin", given.origin, 3));
    MYR_TRY(myr_check_value(&device->env, "lod_bias", given.lod_bias, -32, 32));
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY, NULL, &state);
    const myr_result result = begin(context, &given);
    myr_state_restore(device, &state);
    return result;
}

static myr_result choose_delivery(myr_device *device, const myr_view_desc *desc,
                                  myr_delivery *delivery) {
    *delivery = (myr_delivery){0};
    if (!desc->attributes)
        return MYR_OK;
    *delivery = (myr_delivery){true, desc->matrix_location, desc->color_location};
    if (desc->matrix_location > 12 || desc->color_location > 15 ||
        desc->color_location - desc->matrix_location < 4)
        return MYR_FAIL(&device->env, MYR_ERROR_RANGE,
                        "The matrix's four locations and the colour's must be apart and below 16.");
    return MYR_OK;
}

myr_result myr_view_create(myr_context *context, const myr_view_desc *desc, myr_view *view) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_env *env = &context->scene.device.env;
    const myr_view_desc given = desc ? *desc : (myr_view_desc){0};
    myr_delivery delivery;
    MYR_REQUIRE(env, view);
    MYR_TRY(choose_delivery(&context->scene.device, &given, &delivery));
    MYR_TRY(myr_pool_reserve(env, &context->views));
    myr_view_data *data = myr_alloc_zeroed(env, 1, sizeof *data);
    if (!data)
        return MYR_ERROR_MEMORY;
    (void)snprintf(data->label, sizeof data->label, "myriad draw %s",
                   given.label ? given.label : "");
    data->delivery = delivery;
    data->created_in = context->scene.frame;
    data->index = myr_pool_insert(&context->views, data);
    *view = (myr_view){data->index, context->views.slots.items[data->index].generation};
    return MYR_OK;
}

myr_result myr_find_view(myr_context *context, myr_view handle, myr_view_data **view) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    *view =
        myr_pool_find(&context->scene.device.env, &context->views, handle.index, handle.generation);
    return *view ? MYR_OK : MYR_ERROR_HANDLE;
}

myr_result myr_find_culled_view(myr_context *context, myr_view handle, myr_view_data **view) {
    MYR_TRY(myr_find_view(context, handle, view));
    if (!context->scene.in_frame || (*view)->culled_in != context->scene.frame)
        return MYR_FAIL(&context->scene.device.env, MYR_ERROR_ORDER,
                        "The view has no results in this frame: call myr_cull for it first.");
    return MYR_OK;
}

myr_result myr_view_destroy(myr_context *context, myr_view view) {
    myr_view_data *data = NULL;
    MYR_TRY(myr_find_view(context, view, &data));
    free_view(&context->scene.device, data);
    myr_pool_remove(&context->views, view.index);
    return MYR_OK;
}

static const myr_reading_set *latest_readings(myr_context *context) {
    myr_host_state state;
    myr_state_save(&context->scene.device, MYR_STATE_COPY, NULL, &state);
    myr_meter_poll(&context->scene.device, &context->meter);
    myr_state_restore(&context->scene.device, &state);
    return &context->meter.latest;
}

myr_result myr_stats(myr_context *context, myr_counters *counters) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    const myr_scene *scene = &context->scene;
    MYR_REQUIRE(&context->scene.device.env, counters);
    const myr_reading_set *readings = latest_readings(context);
    *counters = (myr_counters){
        .frame = scene->frame,
        .instances = scene->instances,
        .cells = scene->cells,
        .gpu_bytes = scene->device.bytes,
        .uploaded_bytes = scene->device.uploaded_bytes,
        .dispatches = scene->device.dispatches,
        .multi_draws = scene->device.multi_draws,
        .timed_frame = readings->frame,
        .upload_ms = readings->milliseconds[MYR_STAGE_UPLOAD],
        .cull_ms = readings->milliseconds[MYR_STAGE_CULL],
        .pyramid_ms = readings->milliseconds[MYR_STAGE_PYRAMID],
        .late_cull_ms = readings->milliseconds[MYR_STAGE_LATE_CULL],
        .draw_ms = readings->milliseconds[MYR_STAGE_DRAW],
    };
    return MYR_OK;
}

myr_result myr_view_stats(myr_context *context, myr_view view, myr_view_counters *counters) {
    myr_view_data *data = NULL;
    MYR_TRY(myr_find_view(context, view, &data));
    MYR_REQUIRE(&context->scene.device.env, counters);
    const myr_reading_set *readings = latest_readings(context);
    const uint32_t *words = readings->counters + (size_t)view.index * MYR_TALLY_WORDS;
    *counters = (myr_view_counters){0};
    if (readings->frame >= MYR_MAX(data->created_in, 1))
        *counters = (myr_view_counters){
            .frame = readings->frame,
            .tested = readings->tested[view.index],
            .drawn = (uint64_t)words[MYR_TALLY_DRAWN] + words[MYR_TALLY_LATE],
            .drawn_late = words[MYR_TALLY_LATE],
            .triangles =
                (uint64_t)words[MYR_TALLY_TRIANGLES + 1] << 32 | words[MYR_TALLY_TRIANGLES],
            .invalid = words[MYR_TALLY_INVALID],
        };
    return MYR_OK;
}
