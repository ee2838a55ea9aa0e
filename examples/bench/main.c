#include "bench/bench.h"

#include "common/headless.h"
#include "common/options.h"

static const struct {
    const char *name, *group;
    void (*run)(const bench *, const char *);
} suites[] = {
    {"context", "calls", run_context}, /* first, while the driver is cold */
    {"scaling", "calls", run_calls},    {"sparse", "core", run_frames},
    {"dense", "core", run_frames},      {"huge", "core", run_frames},
    {"meadow", "core", run_frames},     {"forest", "core", run_frames},
    {"unhidden", "core", run_unhidden}, {"memory", "core", run_memory},
    {"edits", "live", run_edits},       {"churn", "live", run_edits},
    {"grass", "live", run_grass},       {"hundred", "wide", run_wide},
    {"ten-thousand", "wide", run_wide}, {"city", "wide", run_wide},
    {"line", "wide", run_wide},         {"planet", "wide", run_wide},
    {"sizes", "wide", run_wide},        {"outlier", "wide", run_wide},
    {"all-visible", "wide", run_wide},  {"none-visible", "wide", run_wide},
    {"sorted", "wide", run_wide},       {"teleport", "wide", run_wide},
    {"sets-100", "wide", run_wide},     {"sets-5000", "wide", run_wide},
    {"materials", "wide", run_wide},    {"tiles", "wide", run_wide},
    {"heavy", "wide", run_wide},        {"triangles", "wide", run_wide},
    {"views", "wide", run_wide},        {"trickle", "wide", run_wide},
    {"giant", "wide", run_giant},
};

static bool chooses(const char *choice, size_t suite) {
    return strcmp(choice, suites[suite].name) == 0 || strcmp(choice, suites[suite].group) == 0 ||
           strcmp(choice, "all") == 0;
}

static void check_choice(const char *choice) {
    char names[1024] = "";
    for (size_t s = 0; s < COUNT_OF(suites); s++) {
        if (chooses(choice, s))
            return;
        (void)snprintf(names + strlen(names), sizeof names - strlen(names), " %s", suites[s].name);
    }
    die("There is no scene \"%s\". Groups: core live wide calls all. Scenes:%s.", choice, names);
}

int main(int argc, char **argv) {
    bench run = {.options = {.seed = 1, .frames = 60}};
    settings *options = &run.options;
    const char *choice = "core", *size = "1920x1080";
    bool json = false;
    options_parse(
        argc, argv, "Times Myriad beside the usual methods; docs/performance.md explains the rows.",
        (const option[]){
            {"--scene", "NAME", "a scene, or a group: core (the default), live, wide, calls or all",
             .text = &choice},
            {"--instances", "FILE", "your own cubes, 7 float32 each: position, quaternion xyzw",
             .text = &options->instances},
            {"--model", "FILE", "a glTF or OBJ file, in place of the scene's first mesh",
             .text = &options->model},
            {"--count", "N", "instances, in place of each scene's own", .number = &options->count,
             1, 1u << 27},
            {"--seed", "N", "for the random scenes", .number = &options->seed, 0, UINT64_MAX},
            {"--frames", "N", "timed frames of each method (60)", .number = &options->frames, 1,
             100000},
            {"--size", "WxH", "of the picture (1920x1080)", .text = &size},
            {"--json", NULL, "print JSON, not a table", .flag = &json},
            {0},
        },
        NULL);
    options_size(size, &options->width, &options->height);
    check_choice(choice);

    if (chooses(choice, 0)) {
        setenv("__GL_SHADER_DISK_CACHE", "0", true);
        setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    }
    const headless gl = headless_open(false);
    run.surface = target_create((target){options->width, options->height});
    run.clear_ms = measure_clear(&run);
    report_begin(options, json);
    report_scene("clear", 0);
    report_figure("the clear that every frame includes", run.clear_ms, "ms");
    if (options->instances)
        run_frames(&run, "file");
    for (size_t s = 0; !options->instances && s < COUNT_OF(suites); s++)
        if (chooses(choice, s))
            suites[s].run(&run, suites[s].name);
    report_end();
    headless_close(gl);
    return 0;
}
