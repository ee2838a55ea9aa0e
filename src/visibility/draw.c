/* The public drawing functions. */
#include "gpu/submit.h"
#include "visibility/context.h"

/* Walks a view's runs, and joins neighbours that one call can draw. */
typedef struct selection {
    myr_context *context;
    const myr_view_data *view;
    const myr_draw_desc *desc;
    bool late;
    const myr_run *first, *next; /* null at the end */
} selection;

static bool selects(const myr_draw_desc *desc, const myr_run *run) {
    return (desc->material == MYR_ANY_MATERIAL ? run->material < MYR_RESERVED_MATERIALS
                                               : desc->material == run->material) &&
           desc->fading != (run->fading ? MYR_FADING_NONE : MYR_FADING_ONLY);
}

/* The first selected run after `run`, or of all if that is null. */
static const myr_run *selected_after(const selection *from, const myr_run *run) {
    const myr_run *runs = from->view->runs.items;
    const size_t count = from->view->runs.count;
    const uint32_t material = from->desc->material;
    while (count > 0) {
        size_t next = run ? (size_t)(run - runs) + 1 : 0;
        if (material != MYR_ANY_MATERIAL)
            next = run ? run->next_in_bucket : runs[material % count].first_in_bucket;
        if (next >= count)
            break;
        run = &runs[next];
        if (selects(from->desc, run))
            return run;
    }
    return NULL;
}

static bool continues(const myr_run *run, const myr_run *next) {
    return next->wave == run->wave && next->source == run->source &&
           next->mirrored == run->mirrored && next->first_draw == run->first_draw + run->draw_count;
}

static bool next_run(selection *from, myr_run *run) {
    if (!from->next && !from->late && from->desc->phase == MYR_PHASE_BOTH) {
        from->late = true;
        from->next = from->first;
    }
    if (!from->next || (from->late && !from->view->camera.occlusion))
        return false;
    *run = *from->next;
    while ((from->next = selected_after(from, from->next)) && continues(run, from->next))
        run->draw_count += from->next->draw_count;
    return true;
}

static bool next_call(selection *from, myr_draw_call *call) {
    myr_run run;
    if (!next_run(from, &run))
        return false;
    myr_scene *scene = &from->context->scene;
    const myr_wave *wave = run.wave;
    const myr_storage_names names = myr_scene_storage(scene, wave->block, wave->results.name);
    const size_t first = run.first_draw + (from->late ? wave->draws : 0);
    *call = (myr_draw_call){
        .instance_buffer = names.results,
        .storage_buffers = {names.records, names.pages, names.sets, names.results},
        .indirect_buffer = names.results,
        .indirect_offset = 4 * first * MYR_DRAW_WORDS,
        .command_count = run.draw_count,
        .command_stride = 4 * MYR_DRAW_WORDS,
        .mirrored = run.mirrored,
    };
    myr_describe_source(&scene->device, run.source, from->view->delivery, call);
    return true;
}

static myr_result start(myr_context *context, const myr_draw_desc *desc, selection *from) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_device *device = &context->scene.device;
    myr_view_data *view = NULL;
    MYR_REQUIRE(&device->env, desc);
    MYR_TRY(myr_find_culled_view(context, desc->view, &view));
    if ((unsigned)desc->phase > MYR_PHASE_LATE || (unsigned)desc->fading > MYR_FADING_ONLY)
        return MYR_FAIL(&device->env, MYR_ERROR_ARGUMENT,
                        "`phase` or `fading` is not in its enum.");
    if (view->camera.occlusion && !view->late_done && desc->phase != MYR_PHASE_EARLY)
        return MYR_FAIL(&device->env, MYR_ERROR_ORDER,
                        "With occlusion, draw MYR_PHASE_EARLY, call myr_cull_late, then draw "
                        "MYR_PHASE_LATE.");
    *from = (selection){context, view, desc, .late = desc->phase == MYR_PHASE_LATE};
    from->first = from->next = selected_after(from, NULL);
    const uint32_t locations = myr_delivery_locations(device, view->delivery);
    for (const myr_run *run = from->first; run && view->delivery.attributes;
         run = selected_after(from, run))
        if (run->source->locations & locations)
            return MYR_FAIL(&device->env, MYR_ERROR_RANGE,
                            "A model has an attribute at one of the view's instance locations.");
    return MYR_OK;
}

/* Asking GL can cost a threaded driver a stall, so a host that avoids that is asked only if it
 * has custom data at all. */
static myr_result check_custom(myr_device *device, const selection *from) {
    uint32_t least = UINT32_MAX, most = 0;
    for (const myr_run *run = from->first; run; run = selected_after(from, run)) {
        least = MYR_MIN(least, run->least_custom);
        most = MYR_MAX(most, run->most_custom);
    }
    if (least > most || (most == 0 && !device->keeps_state))
        return MYR_OK;
    return myr_check_custom_stride(device, GL_VERTEX_SHADER, least, most);
}

myr_result myr_draw(myr_context *context, const myr_draw_desc *desc) {
    selection from;
    MYR_TRY(start(context, desc, &from));
    myr_device *device = &context->scene.device;
    MYR_TRY(myr_check_draw_state(device, &from.view->camera));
    MYR_TRY(check_custom(device, &from));
    MYR_TRY(myr_meter_reserve(device, &context->meter, 1));
    myr_submitter submitter;
    myr_submit_begin(device, from.view->delivery.attributes, from.view->label, &submitter);
    myr_meter_start(device, &context->meter, MYR_STAGE_DRAW);
    for (myr_draw_call call; next_call(&from, &call);)
        myr_submit(&submitter, &call);
    myr_meter_stop(device, &context->meter);
    myr_submit_end(&submitter);
    return MYR_OK;
}

myr_result myr_draw_calls(myr_context *context, const myr_draw_desc *desc, myr_draw_call *calls,
                          size_t capacity, size_t *count) {
    selection from;
    MYR_TRY(start(context, desc, &from));
    myr_device *device = &context->scene.device;
    MYR_REQUIRE(&device->env, count);
    if (capacity > 0)
        MYR_REQUIRE(&device->env, calls);
    myr_host_state state;
    myr_state_save(device, MYR_STATE_DRAW, NULL, &state);
    *count = 0;
    for (myr_draw_call call; next_call(&from, &call); ++*count)
        if (*count < capacity)
            calls[*count] = call;
    myr_state_restore(device, &state);
    return MYR_OK;
}
