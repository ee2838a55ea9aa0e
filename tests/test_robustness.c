/* Failed allocations, random calls and the lowest limits. */
#include "groups.h"
#include "support/ledger.h"

#include <myriad/scatter.h>

static bool out_of_memory(myr_result result) {
    if (result != MYR_ERROR_MEMORY && result != MYR_ERROR_GPU_MEMORY)
        OK(result);
    return result != MYR_OK;
}

/* Fails the call's first allocation, then its second, and so on until it succeeds. Each is
 * tried three times, since what a failed call has grown is not asked for again. */
#define PERSIST(call)                                                                              \
    for (long allowed = 0;                                                                         \
         (spy.fail_after = allowed++ / 3, out_of_memory(call)) || (spy.fail_after = -1, false);)   \
    failures++

static long failures;

TEST(every_allocation_of_a_whole_life_fails_in_turn) {
    myr_context_destroy(rig.myr);
    rig.myr = NULL;
    failures = 0;
    PERSIST(myr_context_create(&(myr_context_desc){spy_get_proc, {spy_reallocate}}, &rig.myr));
    const myr_model_desc desc = marker_desc(&unit_box);
    thing *things = random_things(&(rng){1}, 600, 5);
    const myr_instances instances = things_as_instances(things, 600);
    myr_model model;
    myr_batch *batch = NULL;
    myr_set sets[3];
    const char *text = NULL;
    PERSIST(myr_glsl(rig.myr, MYR_GLSL_VERTEX, &text));
    PERSIST(myr_view_create(rig.myr, NULL, &rig.view));
    PERSIST(myr_model_create(rig.myr, &desc, &model));
    PERSIST(myr_model_replace(rig.myr, model, &desc));
    PERSIST(myr_batch_create(&(myr_hooks){spy_reallocate}, &(myr_storage){0}, &instances, &batch));
    PERSIST(myr_set_create(rig.myr, &(myr_set_desc){model, .batch = batch}, &sets[0]));
    PERSIST(myr_set_create(rig.myr, &(myr_set_desc){model, {.gpu_capacity = 700}}, &sets[1]));
    PERSIST(myr_set_create(rig.myr, &(myr_set_desc){model, {MYR_FORMAT_PLAIN}}, &sets[2]));
    for (int s = 0; s < 3; s++)
        PERSIST(myr_set_add(rig.myr, sets[s], &instances, NULL));
    free(things);
    eye from = standard_eye();
    from.view[3][2] = -8;
    from.camera.occlusion = true;
    glm_ortho(-9, 9, -9, 9, -9, 29, from.projection);
    const myr_camera camera = camera_of(&from);
    PERSIST(myr_frame_begin(rig.myr, &(myr_frame_desc){.measure = true}));
    PERSIST(myr_cull(rig.myr, &camera, 1));
    target_begin(&rig.surface, (const float[4]){0}, 1);
    PERSIST(myr_cull_late(rig.myr, rig.view, &(myr_depth){rig.surface.depth}));
    glUseProgram(rig.capturing);
    PERSIST(myr_draw(rig.myr, &(myr_draw_desc){rig.view}));
    assert_int_equal(capture((myr_draw_desc){rig.view}), 4 * 600);
    assert_true(failures > 50);
}

TEST(a_failed_edit_or_commit_loses_nothing) {
    failures = 0;
    for (uint64_t seed = 0; seed < 4; seed++) {
        ledger *book = ledger_create((myr_format)seed, seed);
        OK(ledger_add(book, 3000));
        for (int frame = 0; frame < 30; frame++) {
            for (int edit = 0; edit < 3; edit++)
                PERSIST(ledger_edit(book, 1500));
            spy.fail_after = random_bits(&book->random) % 8;
            const bool failed = out_of_memory(myr_frame_begin(rig.myr, NULL));
            spy.fail_after = -1;
            failures += failed;
            if (failed)
                FAILS(ORDER, myr_cull(rig.myr, NULL, 0));
            ledger_check_read(book);
            if (frame % 3 == 2)
                ledger_check_drawn(book);
        }
        OK(myr_set_destroy(rig.myr, book->set));
        free(book);
    }
    assert_true(failures > 60);
}

TEST(a_model_that_fails_takes_no_room_from_another) {
    enum { MODELS = 40 };
    for (int m = 0; m < MODELS; m++) {
        const myr_attribute position = {0, 3, (const float[9]){(float)m / MODELS}};
        const myr_model_desc desc = {{&position, 1, 3}, .bounds = &unit_box};
        myr_model model;
        PERSIST(myr_model_create(rig.myr, &desc, &model));
        myr_set set;
        OK(myr_set_create(rig.myr, &(myr_set_desc){model, .options.number = (uint32_t)m}, &set));
        add_at(set, 0, 0, -5);
    }
    const eye from = standard_eye();
    assert_int_equal(see(&from), MODELS);
    for (const sighting *seen = rig.seen; seen < rig.seen + MODELS; seen++)
        assert_near(seen->position[0], (double)seen->set_number / MODELS, 1e-6);
}

TEST(destroying_models_makes_room_for_more_parts) {
    enum { MODELS = 128 }; /* the least block holds as many of the largest */
    static myr_part parts[MYR_MAX_PARTS];
    for (size_t p = 0; p < MYR_MAX_PARTS; p++)
        parts[p].index_count = 3;
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    const GLuint indices = buffer_create(12, (const uint32_t[]){0, 1, 2});
    const myr_model_desc desc = {
        {.index_buffer = indices}, &(myr_lod){parts, MYR_MAX_PARTS}, 1, .bounds = &unit_box};
    myr_model model;
    myr_set set;
    for (int i = 0; i < MODELS; i++) {
        OK(myr_model_create(rig.myr, &desc, &model));
        set = set_of(model, MYR_FORMAT_FULL);
    }
    OK(myr_frame_begin(rig.myr, NULL));
    add_at(set_of(marker_model(unit_box), MYR_FORMAT_FULL), 0, 0, -5);
    FAILS(LIMIT, myr_frame_begin(rig.myr, NULL));
    OK(myr_set_destroy(rig.myr, set));
    OK(myr_model_destroy(rig.myr, model));
    const eye from = standard_eye();
    assert_int_equal(see(&from), 1);
    glDeleteBuffers(1, &indices);
}

TEST(a_buffer_that_cannot_shrink_is_kept) {
    thing *things = random_things(&(rng){1}, 5000, 5);
    const myr_set kept = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    const myr_set large = set_of(marker_model(unit_box), MYR_FORMAT_FULL);
    const eye from = standard_eye();
    add_at(kept, 0, 0, -5);
    add_things(large, things, 5000);
    free(things);
    see(&from);
    OK(myr_set_destroy(rig.myr, large));
    spy.fail_after = 0;
    OK(myr_frame_begin(rig.myr, NULL));
    assert_int_equal(spy.fail_after, -1);
    assert_int_equal(see(&from), 1);
}

/* Each block starts on a cache line, which leaves no slack to hide an overrun. */
static void *reallocate_aligned(void *live_blocks, void *memory, size_t size) {
    enum { LINE = 64 };
    size_t *old = memory ? (size_t *)((uint8_t *)memory - LINE) : NULL;
    uint8_t *fresh = size ? aligned_alloc(LINE, (size / LINE + 2) * LINE) : NULL;
    if (fresh)
        memcpy(fresh, &size, sizeof size);
    if (fresh && old)
        memcpy(fresh + LINE, memory, *old < size ? *old : size);
    *(int *)live_blocks += (fresh != NULL) - (old != NULL);
    free(old);
    return fresh ? fresh + LINE : NULL;
}

TEST(scattering_nothing_again_leaks_nothing) {
    int live_blocks = 0;
    const myr_rect square = {{-1, -1}, {1, 1}};
    float bare[4] = {0};
    myr_context_destroy(rig.myr);
    OK(myr_context_create(
        &(myr_context_desc){spy_get_proc, {reallocate_aligned, .user = &live_blocks}}, &rig.myr));
    OK(myr_scatter_again(
        rig.myr, set_of(marker_model(unit_box), MYR_FORMAT_FULL),
        &(myr_scatter_desc){.rules = {.density = 1, .density_map = {bare, 2, 2, square}}}, square));
    myr_context_destroy(rig.myr);
    rig.myr = NULL;
    assert_int_equal(live_blocks, 0);
}

typedef struct monkey {
    rng random;
    myr_model models[4];
    myr_set sets[6];
    myr_view views[3];
    myr_instance instances[64];
    float numbers[64 * 16];
} monkey;

static uint32_t below(monkey *self, size_t bound) {
    return (uint32_t)(random_bits(&self->random) % bound);
}

static float odd_number(monkey *self) {
    static const float odd[] = {0, -0.0f, 1, -1, NAN, INFINITY, 1e-38f, 1e11f, -3e38f, 65000};
    return below(self, 40) ? random_between(&self->random, 0, 30) : odd[below(self, COUNT_OF(odd))];
}

static myr_array odd_array(monkey *self, uint32_t rarity) {
    return (myr_array){below(self, rarity) ? NULL : self->numbers,
                       below(self, 9) ? 0 : below(self, 64)};
}

static myr_instances odd_instances(monkey *self) {
    const size_t count = below(self, 6) ? below(self, 4) : below(self, 64);
    for (size_t i = 0; i < 16 * count; i++)
        self->numbers[i] = odd_number(self);
    return (myr_instances){count,
                           odd_array(self, 1),
                           .rotations = odd_array(self, 2),
                           .scales = odd_array(self, 5),
                           .uniform_scales = odd_array(self, 5),
                           .matrices = odd_array(self, 30),
                           .colors = odd_array(self, 2)};
}

static myr_result odd_model(monkey *self, myr_model *model) {
    const myr_part part = {below(self, 20) == 0, 3, .material = below(self, 2)};
    const myr_lod lods[] = {{&part, 1},
                            {&part, 1, odd_number(self), .missing = below(self, 4) == 0}};
    myr_model_desc desc = marker_desc(NULL);
    desc.lods = lods;
    desc.lod_count = 1 + below(self, 2);
    desc.margin = odd_number(self);
    desc.cross_fade = (float)below(self, 2) / 2;
    return below(self, 2) ? myr_model_create(rig.myr, &desc, model)
                          : myr_model_replace(rig.myr, *model, &desc);
}

static myr_result odd_cull(monkey *self, myr_view view) {
    eye from = standard_eye();
    from.view[3][2] = -odd_number(self);
    if (below(self, 8) == 0)
        from.projection[below(self, 4)][below(self, 4)] = odd_number(self);
    from.camera.view = view;
    from.camera.occlusion = below(self, 3) == 0;
    from.camera.lod_view = below(self, 4) ? (myr_view){0} : self->views[0];
    const myr_camera camera = camera_of(&from);
    return myr_cull(rig.myr, &camera, 1);
}

static myr_result odd_set_call(monkey *self, myr_set *set) {
    const myr_instances instances = odd_instances(self);
    const myr_instance *handles = below(self, 2) ? self->instances : NULL;
    const double point[16] = {odd_number(self), 0, 0, 0, 0, 1, 0, 0, 0, 0, odd_number(self), 0,
                              odd_number(self), 0, 0, 1};
    myr_hit hits[4];
    switch (below(self, 12)) {
    case 0:
        return below(self, 4) ? MYR_OK : myr_set_destroy(rig.myr, *set);
    case 1:
        return myr_set_create(
            rig.myr,
            &(myr_set_desc){self->models[below(self, 4)],
                            {(myr_format)below(self, 5), .keep_previous = below(self, 2),
                             .gpu_capacity = below(self, 6) ? 0 : 50}},
            set);
    case 2:
        return myr_set_update(rig.myr, *set, handles, &instances);
    case 3:
        return myr_set_remove(rig.myr, *set, handles, instances.count);
    case 4:
        return myr_set_hide(rig.myr, *set, handles, instances.count, below(self, 2));
    case 5:
        return myr_set_parent(rig.myr, *set, below(self, 3) ? point : NULL, below(self, 2));
    case 6:
        return myr_set_configure(
            rig.myr, *set,
            &(myr_set_options){
                0, below(self, 3), odd_number(self), odd_number(self), {odd_number(self)}});
    case 7:
        return myr_query_ray(rig.myr, &(myr_query){.hits = hits, .capacity = below(self, 5)}, point,
                             point + 10, 0, &(size_t){0});
    case 8:
        return myr_query_sphere(rig.myr, &(myr_query){*set, 0, hits, 4}, point, odd_number(self),
                                &(size_t){0});
    default:
        return myr_set_add(rig.myr, *set, &instances, self->instances);
    }
}

static myr_result odd_call(monkey *self) {
    myr_view *view = &self->views[below(self, 3)];
    switch (below(self, 24)) {
    case 0:
        return odd_model(self, &self->models[below(self, 4)]);
    case 1:
        return myr_model_destroy(rig.myr, self->models[below(self, 4)]);
    case 2:
        return myr_view_destroy(rig.myr, *view) == MYR_OK && below(self, 4) == 0
                   ? MYR_OK
                   : myr_view_create(rig.myr, NULL, view);
    case 3:
        return myr_frame_begin(
            rig.myr, &(myr_frame_desc){{below(self, 3) ? 0 : odd_number(self)}, 0, below(self, 2)});
    case 4:
    case 5:
    case 6:
        return odd_cull(self, *view);
    case 7:
        return myr_cull_late(rig.myr, *view, &(myr_depth){rig.surface.depth});
    case 8:
    case 9:
    case 10:
        return myr_draw(rig.myr,
                        &(myr_draw_desc){*view, below(self, 3) - 1, (myr_phase)below(self, 4),
                                         (myr_fading)below(self, 3)});
    default:
        return odd_set_call(self, &self->sets[below(self, 6)]);
    }
}

static void count_error(void *user, myr_result result, const char *message) {
    *(long *)user += result != MYR_OK && strlen(message) > 20;
}

TEST(random_calls_never_crash_and_always_explain) {
    for (uint64_t seed = 0; seed < 6; seed++) {
        static long explained;
        monkey self = {{seed}};
        long failed = explained = 0;
        spy.least_limits = true;
        rig_reopen((myr_context_desc){.hooks = {.on_error = count_error, .user = &explained}});
        target_begin(&rig.surface, (const float[4]){0}, 1);
        glUseProgram(rig.solid);
        for (int call = 0; call < 3000; call++) {
            const long before = explained;
            spy.fail_after = below(&self, 30) ? -1 : (long)below(&self, 4);
            const bool fails = odd_call(&self) != MYR_OK;
            assert_true(!fails || explained > before);
            failed += fails;
        }
        spy.fail_after = -1;
        assert_in_range(failed, 300, 2400);
    }
}

TEST(a_request_past_a_limit_allocates_nothing) {
    spy.least_limits = true;
    rig_reopen((myr_context_desc){0});
    const myr_model model = marker_model(unit_box);
    const myr_set plain = set_of(model, MYR_FORMAT_PLAIN), full = set_of(model, MYR_FORMAT_FULL);
    spy.fail_after = 0;
    FAILS(LIMIT, myr_set_add(rig.myr, plain, &(myr_instances){400000}, NULL));
    FAILS(LIMIT, myr_set_add(rig.myr, full, &(myr_instances){(size_t)MYR_MAX_INSTANCES + 1}, NULL));
    FAILS(MEMORY, myr_set_add(rig.myr, full, &(myr_instances){MYR_MAX_INSTANCES}, NULL));
}

int test_robustness(void) {
    const struct CMUnitTest robustness[] = {
        RIGGED(every_allocation_of_a_whole_life_fails_in_turn),
        RIGGED(a_failed_edit_or_commit_loses_nothing),
        RIGGED(a_model_that_fails_takes_no_room_from_another),
        RIGGED(destroying_models_makes_room_for_more_parts),
        RIGGED(a_buffer_that_cannot_shrink_is_kept),
        RIGGED(scattering_nothing_again_leaks_nothing),
        RIGGED(random_calls_never_crash_and_always_explain),
        RIGGED(a_request_past_a_limit_allocates_nothing),
    };
    return cmocka_run_group_tests(robustness, NULL, NULL);
}
