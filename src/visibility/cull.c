/* The public culling functions: cameras in, dispatches out. */
#include "gpu/host_state.h"
#include "visibility/plan.h"
#include "visibility/waves.h"

#include <float.h>

static myr_view_data *view_at(const myr_context *context, myr_view handle) {
    return context->views.slots.items[handle.index].object;
}

static myr_view lod_view_of(const myr_camera *camera) {
    return camera->lod_view.index ? camera->lod_view : camera->view;
}

/* Wherever the camera looks, so that the mistake shows at once. */
static myr_result refuse_lods_by_error(myr_scene *scene, uint32_t layers) {
    for (size_t i = 0; i < scene->shelves.count; i++)
        if (scene->shelves.items[i].layers_by_error & layers)
            return MYR_FAIL(&scene->device.env, MYR_ERROR_ARGUMENT,
                            "A model has LODs by error, so the camera needs its `viewport`.");
    return MYR_OK;
}

static myr_result check_cameras(myr_context *context, const myr_camera *cameras, uint32_t count) {
    myr_env *env = &context->scene.device.env;
    myr_view_data *view = NULL;
    const uint64_t call = ++context->calls;
    for (uint32_t i = 0; i < count; i++) {
        MYR_TRY(myr_find_view(context, cameras[i].view, &view));
        MYR_TRY(myr_camera_check(env, &cameras[i]));
        if (view->call == call)
            return MYR_FAIL(env, MYR_ERROR_ARGUMENT, "Give each camera a view of its own.");
        view->call = call;
        view->place_in_call = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        MYR_TRY(myr_find_view(context, lod_view_of(&cameras[i]), &view));
        if (view->call != call && view->culled_in != context->scene.frame)
            return MYR_FAIL(env, MYR_ERROR_ORDER,
                            "Cull the `lod_view` in the same call, or earlier in the frame.");
        if (!myr_camera_has_viewport(view->call == call ? &cameras[view->place_in_call]
                                                        : &view->camera))
            MYR_TRY(refuse_lods_by_error(&context->scene, myr_camera_layers(&cameras[i])));
    }
    return MYR_OK;
}

/* However often a view is culled in a frame, its hysteresis goes on from the frame before. */
static void take_camera(const myr_scene *scene, const myr_camera *camera, myr_view_data *view) {
    view->camera = *camera;
    view->camera.occlusion &= !camera->no_culling;
    view->culled_in = 0;
    view->late_done = false;
    myr_lens_make(camera, &view->lens);
    if (view->seen_in != scene->frame) {
        view->has_last_trail = view->seen_in != 0;
        view->last_trail = view->trail;
    }
    view->seen_in = scene->frame;
    double eye[3];
    for (int k = 0; k < 3; k++)
        eye[k] = scene->origin[k] + view->lens.eye[k];
    myr_trail_follow(view->has_last_trail && !camera->cut ? &view->last_trail : NULL, eye,
                     myr_camera_hysteresis(camera), &view->trail);
}

static myr_gpu_view describe(const myr_context *context, const myr_view_data *view,
                             const myr_view_data *lod_view) {
    const myr_camera *camera = &view->camera, *lod_camera = &lod_view->camera;
    const myr_lens *lens = &view->lens;
    const float pixels = (float)lod_view->lens.pixels;
    const float bias =
        context->lod_bias + camera->lod_bias + (view == lod_view ? 0 : lod_camera->lod_bias);
    const float lod_pixels = camera->lod_pixels > 0 ? camera->lod_pixels : lod_camera->lod_pixels;
    myr_gpu_view out = {
        .plane_count = lens->frustum.count,
        .by_distance = lens->parallel ? 0.0f : 1.0f,
        .lod_by_distance = lod_view->lens.parallel ? 0.0f : 1.0f,
        /* Attributes carry no fade, so there LODs switch. */
        .kept_flags = view->delivery.attributes ? ~MYR_SET_FADES : UINT32_MAX,
        .added_flags = camera->occlusion ? MYR_SEGMENT_OCCLUSION : 0,
        .lod_scale = exp2f(-bias),
        .error_scale = pixels / (lod_pixels > 0 ? lod_pixels : 1),
        .lag_scale = 1 / (1 - myr_camera_hysteresis(lod_camera)),
        .least_size = pixels > 0 ? camera->min_pixels / (2 * pixels) : 0,
        .tally = context->meter.current ? view->index * MYR_TALLY_WORDS : UINT32_MAX,
        .guard = camera->jitter + 2 * context->scene.device.limits.subpixel,
        .far_depth = camera->reversed_depth ? 0.0f : 1.0f,
    };
    const myr_frustum *frustum = &lens->frustum;
    for (uint32_t p = 0; p < MYR_PLANES; p++) {
        for (int k = 0; k < 3; k++) {
            out.planes[p][k] = frustum->normals[k][p];
            out.slacks[p][k] = frustum->axis_slacks[k][p];
        }
        out.planes[p][3] = p < frustum->count ? frustum->offsets[p] : FLT_MAX;
    }
    for (int p = 0; p < 6; p++) {
        float *most = &out.most_slacks[MYR_MAX(p - 3, 0)];
        *most = MYR_MAX(*most, frustum->slacks[p]);
    }
    for (int k = 0; k < 3; k++) {
        out.eye[k] = (float)lens->eye[k];
        out.lod_eye[k] = (float)lod_view->lens.eye[k];
        for (uint32_t octave = 0; octave < MYR_LOD_OCTAVES; octave++)
            out.lod_eyes[octave][k] =
                (float)(lod_view->trail.eyes[octave][k] - context->scene.origin[k]);
    }
    for (int k = 0; lens->parallel && k < 4; k++)
        out.to_depth[k] = (float)(lens->to_pixels[2][k] + (k == 3 && camera->reversed_depth));
    for (int i = 0; i < 16; i++)
        out.to_pixels[i / 4][i % 4] = (float)lens->to_pixels[i % 4][i / 4];
    return out;
}

static myr_result reserve_history(myr_scene *scene, myr_view_data *view, uint32_t block) {
    MYR_TRY(MYR_RESERVE(&scene->device.env, &view->history, (size_t)block + 1));
    while (view->history.count <= block)
        MYR_PUSH(&view->history) = (myr_buffer){0};
    const size_t pages = scene->blocks.list.items[block].headers.ranges.end;
    return myr_buffer_reserve(&scene->device, &view->history.items[block],
                              pages * MYR_HISTORY_WORDS * 4, MYR_KEEP_AND_ZERO, "myriad history");
}

static uint32_t append(myr_context *context, const void *items, size_t count, size_t size) {
    const size_t at = context->plan_words.count;
    if (count > 0)
        memcpy(context->plan_words.items + at, items, count * size);
    context->plan_words.count += MYR_CEIL_DIV(count * size, 4);
    return (uint32_t)at;
}

/* `flags` are those of a wave's segments. */
static myr_program classify_program(uint32_t flags, bool one_camera, bool late) {
    return (one_camera ? MYR_PROGRAM_CLASSIFY_ONE_VIEW : MYR_PROGRAM_CLASSIFY) |
           (flags & MYR_SET_ELABORATE ? 0 : MYR_PROGRAM_LEAN) | (late ? MYR_PROGRAM_OTHER : 0);
}

/* Scattering needs only the fades of all that. */
static myr_program scatter_program(uint32_t flags, bool attributes) {
    return MYR_PROGRAM_SCATTER | (flags & MYR_SET_FADES ? 0 : MYR_PROGRAM_LEAN) |
           (attributes ? MYR_PROGRAM_OTHER : 0);
}

/* For every kind of set in the scene, so that none stalls a later frame by coming into view. */
static myr_result compile_for(myr_scene *scene, const myr_view_data *view,
                              const myr_gpu_view *description, bool one_camera) {
    uint32_t wanted = 0;
    for (uint32_t kind = 0; kind < MYR_SET_KINDS; kind++) {
        const uint32_t flags =
            (myr_kind_flags(kind) & description->kept_flags) | description->added_flags;
        if (scene->kinds >> kind & 1u)
            wanted |= 1u << classify_program(flags, one_camera, false) |
                      1u << classify_program(flags, one_camera, view->camera.occlusion) |
                      1u << scatter_program(flags, view->delivery.attributes);
    }
    return myr_device_compile(&scene->device, wanted);
}

static myr_result upload_wave(myr_context *context, myr_wave *wave) {
    myr_scene *scene = &context->scene;
    myr_device *device = &scene->device;
    myr_gpu_segment end;
    myr_wave_mark(wave, 0, 0, &end);
    const size_t most_words = sizeof wave->views / 4 +
                              (wave->segments.count + 1) * MYR_SEGMENT_WORDS + wave->orders.count +
                              wave->jobs.count + wave->pages.count / 2 + 2;
    const uint32_t entry = myr_wave_entry_words(wave);
    const uint32_t lists =
        MYR_CEIL_DIV(wave->draws * MYR_DRAW_WORDS * (wave->occluder ? 2 : 1), entry);
    const size_t result_words = ((size_t)lists + wave->entries) * entry;
    MYR_TRY(MYR_RESERVE(&device->env, &context->plan_words, most_words));
    MYR_TRY(myr_buffer_reserve(device, &wave->plan, most_words * 4, MYR_DISCARD, "myriad plan"));
    MYR_TRY(myr_buffer_reserve(device, &wave->results, result_words * 4, MYR_DISCARD,
                               "myriad results"));
    MYR_TRY(myr_workspace_reserve(device, &scene->workspace, (uint32_t)wave->jobs.count));
    if (wave->occluder)
        MYR_TRY(reserve_history(scene, wave->occluder, wave->block));

    context->plan_words.count = 0;
    append(context, wave->views, wave->view_count, sizeof *wave->views);
    wave->pass = (myr_gpu_pass){.lists = lists};
    wave->pass.segments =
        append(context, wave->segments.items, wave->segments.count, sizeof(myr_gpu_segment));
    append(context, &end, 1, sizeof end);
    wave->pass.orders = append(context, wave->orders.items, wave->orders.count, sizeof(uint32_t));
    wave->pass.jobs = append(context, wave->jobs.items, wave->jobs.count, sizeof(uint32_t));
    append(context, &wave->first_page, 1, sizeof(uint32_t)); /* where the last job ends */
    wave->pass.pages = append(context, wave->pages.items, wave->pages.count, sizeof(uint16_t));
    myr_buffer_write(device, &wave->plan, 0, context->plan_words.items,
                     context->plan_words.count * 4);
    return MYR_OK;
}

static void run_wave(myr_scene *scene, const myr_wave *wave, const myr_gpu_pass *pass,
                     uint32_t jobs) {
    const myr_view_data *occluder = wave->occluder;
    myr_run_cull(&scene->device, &scene->workspace,
                 &(myr_cull_passes){
                     .storage = myr_scene_storage(scene, wave->block, wave->results.name),
                     .plan = wave->plan.name,
                     .parts = scene->parts.arena.buffer.name,
                     .history = occluder ? occluder->history.items[wave->block].name : 0,
                     .pyramid = occluder ? occluder->pyramid.name : 0,
                     .pass = *pass,
                     .groups = jobs,
                     .wave_jobs = (uint32_t)wave->jobs.count,
                     .classify = classify_program(wave->flags, wave->one_camera, pass->late),
                     .scatter = scatter_program(wave->flags, wave->attributes),
                 });
}

static myr_result run_waves(myr_context *context, size_t first, uint32_t cameras) {
    myr_device *device = &context->scene.device;
    myr_result result = MYR_OK;
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY | MYR_STATE_PASSES, "myriad cull", &state);
    myr_meter_start(device, &context->meter, MYR_STAGE_CULL);
    for (size_t w = first; result == MYR_OK && w < context->waves_used; w++) {
        context->waves.items[w]->one_camera = cameras == 1;
        result = upload_wave(context, context->waves.items[w]);
    }
    for (size_t w = first; result == MYR_OK && w < context->waves_used; w++) {
        const myr_wave *wave = context->waves.items[w];
        run_wave(&context->scene, wave, &wave->pass, (uint32_t)wave->jobs.count);
    }
    myr_meter_stop(device, &context->meter);
    myr_state_restore(device, &state);
    return result;
}

myr_result myr_cull(myr_context *context, const myr_camera *cameras, uint32_t count) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_scene *scene = &context->scene;
    if (count > 0)
        MYR_REQUIRE(&scene->device.env, cameras);
    if (!scene->in_frame)
        return MYR_FAIL(&scene->device.env, MYR_ERROR_ORDER,
                        "Call myr_frame_begin before myr_cull.");
    MYR_TRY(check_cameras(context, cameras, count));
    MYR_TRY(myr_meter_reserve(&scene->device, &context->meter, 1));
    MYR_TRY(myr_waves_begin(context));
    const size_t first_wave = context->waves_used;
    for (uint32_t i = 0; i < count; i++)
        take_camera(scene, &cameras[i], view_at(context, cameras[i].view));
    for (uint32_t i = 0; i < count; i++) {
        myr_view_data *view = view_at(context, cameras[i].view);
        const myr_view_data *lod_view = view_at(context, lod_view_of(&cameras[i]));
        const myr_gpu_view description = describe(context, view, lod_view);
        MYR_TRY(compile_for(scene, view, &description, count == 1));
        MYR_TRY(myr_plan_view(context, view, lod_view, &description));
    }
    if (first_wave < context->waves_used)
        MYR_TRY(run_waves(context, first_wave, count));
    for (uint32_t i = 0; i < count; i++)
        view_at(context, cameras[i].view)->culled_in = scene->frame;
    scene->culled = true;
    return MYR_OK;
}

static myr_result run_late(myr_context *context, myr_view_data *view, const myr_depth *depth) {
    myr_device *device = &context->scene.device;
    const int32_t *viewport = view->camera.viewport;
    myr_gpu_pass target = {
        .x = (uint32_t)viewport[0],
        .y = (uint32_t)viewport[1],
        .width = (uint32_t)viewport[2],
        .height = (uint32_t)viewport[3],
        .reversed = view->camera.reversed_depth,
    };
    MYR_TRY(myr_meter_reserve(device, &context->meter, 2));
    MYR_TRY(myr_pyramid_prepare(device, depth, &target, &view->pyramid));
    if (view->shares.count == 0)
        return MYR_OK;
    myr_meter_start(device, &context->meter, MYR_STAGE_PYRAMID);
    myr_pyramid_build(device, &target, &view->pyramid);
    myr_meter_stop(device, &context->meter);
    myr_meter_start(device, &context->meter, MYR_STAGE_LATE_CULL);
    for (size_t s = 0; s < view->shares.count; s++) {
        const myr_share *share = &view->shares.items[s];
        myr_gpu_pass pass = share->wave->pass;
        pass.late = 1;
        pass.first_job = share->first_job;
        pass.draws = share->wave->draws * MYR_DRAW_WORDS;
        pass.width = target.width;
        pass.height = target.height;
        pass.samples = target.samples;
        pass.depth_step = target.depth_step;
        run_wave(&context->scene, share->wave, &pass, share->job_count);
    }
    myr_meter_stop(device, &context->meter);
    return MYR_OK;
}

myr_result myr_cull_late(myr_context *context, myr_view view, const myr_depth *depth) {
    myr_view_data *data = NULL;
    MYR_TRY(myr_find_culled_view(context, view, &data));
    myr_device *device = &context->scene.device;
    MYR_REQUIRE(&device->env, depth);
    /* With nothing to test, the call is allowed, so that a host can switch occlusion off and keep
     * its sequence of calls. */
    if (!data->camera.occlusion)
        return MYR_OK;
    if (data->late_done)
        return MYR_FAIL(&device->env, MYR_ERROR_ORDER,
                        "Call myr_cull_late once after each myr_cull.");
    myr_host_state state;
    myr_state_save(device, MYR_STATE_COPY | MYR_STATE_PASSES | MYR_STATE_TEXTURE,
                   "myriad late cull", &state);
    const myr_result result = run_late(context, data, depth);
    myr_state_restore(device, &state);
    data->late_done = result == MYR_OK;
    return result;
}
