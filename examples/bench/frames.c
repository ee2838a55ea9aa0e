/* Culling and whole frames, beside the baselines. */
#include "bench/bench.h"

typedef struct contest {
    const bench *run;
    scene world;
    scene stored; /* the same, with its instances as the library stored them: for the baselines */
    myriad_method *myriad;
    timing theirs, ours;
} contest;

static bool is(const contest *match, const char *name) {
    return strcmp(match->world.name, name) == 0;
}

static double net_ratio(const contest *match, timing theirs, timing ours) {
    return (theirs.frame_ms - match->run->clear_ms) / (ours.frame_ms - match->run->clear_ms);
}

/* Measures another way of using the library, which must lose nothing against `match->myriad`. */
static timing measure_variant(const contest *match, myriad_options options, myr_counters *stages) {
    myriad_method *variant = myriad_create(match->run, &match->world, options);
    if (options.storage.format == MYR_FORMAT_FULL)
        check_depth(match->run, &match->world, &match->myriad->base, &variant->base,
                    !options.attributes);
    const timing result = measure(match->run, &match->world, &variant->base);
    if (stages)
        *stages = myriad_stages(variant);
    variant->base.destroy(&variant->base);
    return result;
}

static timing measure_baseline(const contest *match, method *baseline) {
    check_depth(match->run, &match->world, baseline, &match->myriad->base, false);
    const timing result = measure(match->run, &match->world, baseline);
    baseline->destroy(baseline);
    return result;
}

static contest begin(const bench *run, const char *name, scene *world) {
    contest match = {.run = run};
    match.myriad = myriad_create(run, world, (myriad_options){0});
    match.world = match.stored = *world;
    match.stored.things =
        memcpy(allocate(world->count, sizeof(thing)), world->things, world->count * sizeof(thing));
    myriad_read_back(match.myriad, &match.stored);
    report_scene(name, world->count);
    return match;
}

static void end(contest *match, scene *world) {
    match->myriad->base.destroy(&match->myriad->base);
    free(match->stored.things);
    scene_destroy(world);
}

static void report_cull(const contest *match, double ratio, double cpu_us) {
    const double measured = match->theirs.cull_us / match->ours.cull_us;
    if (ratio > 0)
        report_at_least("frustum cull against the baseline, GPU", measured, "x", ratio);
    else
        report_figure("frustum cull against the baseline, GPU", measured, "x");
    if (cpu_us > 0)
        report_at_most("frustum cull, CPU", match->ours.cpu_us, "us", cpu_us);
}

static void report_stages(const myr_counters *stages) {
    report_figure("with occlusion: early cull", stages->cull_ms * 1e3, "us");
    report_figure("with occlusion: pyramid", stages->pyramid_ms * 1e3, "us");
    report_figure("with occlusion: late cull", stages->late_cull_ms * 1e3, "us");
    report_figure("with occlusion: draws", stages->draw_ms * 1e3, "us");
}

static void run_cubes(contest *match) {
    const bool sparse = is(match, "sparse"), dense = is(match, "dense"), huge = is(match, "huge");
    myr_counters stages;
    if (!huge)
        measure_baseline(match, baseline_all(&match->stored));
    match->theirs = measure_baseline(match, baseline_append(&match->stored, APPEND));
    match->ours = measure(match->run, &match->world, &match->myriad->base);
    if (huge) {
        report_cull(match, 20, 80);
        return;
    }
    measure_variant(match, (myriad_options){"myriad, compact", {MYR_FORMAT_COMPACT}}, NULL);
    measure_variant(match, (myriad_options){"myriad, attributes", .attributes = true}, NULL);
    const timing five =
        measure_variant(match, (myriad_options){"myriad, 5 views", .more_views = 4}, NULL);
    const timing occluded =
        measure_variant(match, (myriad_options){"myriad, occlusion", .occlusion = true}, &stages);
    report_cull(match, sparse ? 3 : 0, sparse ? 20 : 0);
    report_at_most("five views' cull against one's", five.cull_us / match->ours.cull_us, "x", 2);
    const double best = net_ratio(
        match, match->theirs, occluded.frame_ms < match->ours.frame_ms ? occluded : match->ours);
    if (sparse || dense)
        report_at_least("net frame against append, nothing lost", best, "x", dense ? 5 : 1.1);
    else
        report_figure("net frame against append, nothing lost", best, "x");
    report_stages(&stages);
}

static void run_meadow(contest *match) {
    const timing plain = measure_baseline(match, baseline_cells(&match->stored, false));
    const timing packed = measure_baseline(match, baseline_cells(&match->stored, true));
    match->theirs = plain;
    match->theirs.cull_us = fmin(plain.cull_us, packed.cull_us);
    match->theirs.frame_ms = fmin(plain.frame_ms, packed.frame_ms);
    match->ours = measure(match->run, &match->world, &match->myriad->base);
    measure_variant(match, (myriad_options){"myriad, occlusion", .occlusion = true}, NULL);
    myriad_method *thinned = myriad_create(
        match->run, &match->world,
        (myriad_options){"myriad, thinned",
                         .thinning = {.start = 20, .falloff = 1.5f, .growth = {1, 0, 0}}});
    const timing thin = measure(match->run, &match->world, &thinned->base);
    report_cull(match, 3, 0);
    report_at_least("net frame against cells, thinned", net_ratio(match, match->theirs, thin), "x",
                    3);
    report_at_most(
        "thinned picture's worst row of blocks",
        100 * compare_rows(match->run, &match->world, &match->myriad->base, &thinned->base), "%",
        3);
    thinned->base.destroy(&thinned->base);
}

static void run_forest(contest *match) {
    myr_counters stages;
    match->myriad->options.full_detail = true;
    match->theirs = measure_baseline(match, baseline_append(&match->stored, APPEND));
    match->myriad->options.full_detail = false;
    const timing with_lods = measure_baseline(match, baseline_append(&match->stored, APPEND_LODS));
    match->ours = measure(match->run, &match->world, &match->myriad->base);
    const timing occluded =
        measure_variant(match, (myriad_options){"myriad, occlusion", .occlusion = true}, &stages);
    report_cull(match, 0, 0);
    report_at_least("frame against append", match->theirs.frame_ms / occluded.frame_ms, "x", 10);
    report_at_least("frame against append with the same LODs",
                    with_lods.frame_ms / occluded.frame_ms, "x", 2);
    report_stages(&stages);
}

void run_frames(const bench *run, const char *name) {
    scene world = scene_create(name, &run->options);
    contest match = begin(run, name, &world);
    if (is(&match, "meadow"))
        run_meadow(&match);
    else if (is(&match, "forest"))
        run_forest(&match);
    else
        run_cubes(&match);
    end(&match, &world);
}

/* The cost of occlusion where it hides nothing. */
void run_unhidden(const bench *run, const char *name) {
    scene world = scene_create(name, &run->options);
    contest match = begin(run, name, &world);
    match.ours = measure(run, &world, &match.myriad->base);
    const timing occluded =
        measure_variant(&match, (myriad_options){"myriad, occlusion", .occlusion = true}, NULL);
    report_at_most("what occlusion adds to a frame",
                   (occluded.frame_ms - match.ours.frame_ms) * 1e3, "us", 60);
    end(&match, &world);
}

static void report_excess(const char *name, timing theirs, timing ours) {
    report_at_most(name, (ours.frame_ms - theirs.frame_ms) * 1e3, "us",
                   round(fmax(0.1 * theirs.frame_ms, 0.02) * 1e3));
}

static void report_many_sets(const contest *match) {
    myriad_method *placed =
        myriad_start(match->run, &match->world, (myriad_options){.parents = true});
    report_at_most("frustum cull, CPU", match->ours.cpu_us, "us", 200);
    report_at_most("the same with parents and a moving origin",
                   measure_cull(match->run, &match->world, &placed->base).cpu_us, "us", 200);
    report_figure("a ray query of all the sets", myriad_ray_us(match->myriad), "us");
    placed->base.destroy(&placed->base);
}

void run_wide(const bench *run, const char *name) {
    scene world = scene_create(name, &run->options);
    contest match = begin(run, name, &world);
    match.theirs = measure_baseline(&match, baseline_append(&match.stored, APPEND));
    match.ours = measure(run, &world, &match.myriad->base);
    const timing their_attributes =
        measure_baseline(&match, baseline_append(&match.stored, APPEND_ATTRIBUTES));
    const timing attributes =
        measure_variant(&match, (myriad_options){"myriad, attributes", .attributes = true}, NULL);
    report_excess("frame beyond append's", match.theirs, match.ours);
    report_excess("the same, in attribute mode", match.theirs, attributes);
    report_excess("the same, with attributes on both sides", their_attributes, attributes);
    report_figure("attributes against plain append", attributes.frame_ms / match.theirs.frame_ms,
                  "x");
    if (world.set_count >= 5000)
        report_many_sets(&match);
    end(&match, &world);
}

/* The most that a view can take: every instance visible. */
static double worst_bytes(const bench *run, const scene *world, myr_format format, uint32_t views) {
    myriad_method *way =
        myriad_create(run, world, (myriad_options){.storage = {format}, .more_views = views - 1});
    const camera eye = scene_camera(world, &run->options, 0);
    myr_camera cameras[MOST_VIEWS];
    myr_counters counters;
    for (uint32_t v = 0; v < views; v++)
        cameras[v] =
            (myr_camera){way->views[v], eye.view[0], eye.projection[0], .no_culling = true};
    myr_cull(way->myr, cameras, views);
    myr_stats(way->myr, &counters);
    way->base.destroy(&way->base);
    return (double)counters.gpu_bytes / (double)world->count;
}

void run_memory(const bench *run, const char *name) {
    scene world = scene_create("sparse", &run->options);
    report_scene(name, world.count);
    const double full = worst_bytes(run, &world, MYR_FORMAT_FULL, 1);
    report_at_most("GPU bytes an instance, compact, all visible",
                   worst_bytes(run, &world, MYR_FORMAT_COMPACT, 1), "B", 26);
    report_at_most("GPU bytes an instance, full, all visible", full, "B", 54);
    report_at_most("for each of four further views",
                   (worst_bytes(run, &world, MYR_FORMAT_FULL, 5) - full) / 4, "B", 5);
    scene_destroy(&world);
}

/* No baseline can hold it: its matrices would outgrow a storage block. */
void run_giant(const bench *run, const char *name) {
    scene world = scene_create(name, &run->options);
    report_scene(name, world.count);
    myriad_method *way = myriad_create(
        run, &world, (myriad_options){.storage = {MYR_FORMAT_COMPACT}, .workers = true});
    const timing cull = measure_cull(run, &world, &way->base);
    report_at_most("cull, GPU", cull.cull_us, "us", 500);
    report_at_most("cull, CPU", cull.cpu_us, "us", 500);
    report_figure("the dispatches alone, with no wait for the CPU",
                  myriad_stages(way).cull_ms * 1e3, "us");
    myriad_method unculled = *way;
    unculled.base.name = "myriad, no culling";
    unculled.options.no_culling = true;
    check_depth(run, &world, &way->base, &unculled.base, true);
    myr_counters counters;
    myr_stats(way->myr, &counters);
    report_at_most("GPU memory, all visible", (double)counters.gpu_bytes / 1e9, "GB", 2.6);
    way->base.destroy(&way->base);
    scene_destroy(&world);
}
