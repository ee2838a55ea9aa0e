/* The results, as a table or as JSON. */
#include "bench/bench.h"

#include <inttypes.h>

static struct {
    bool json, has_header, own_sizes;
    const char *scene, *separator;
} report = {.separator = ""};

static void print_string(const char *text) {
    putchar('"');
    for (; *text; text++) {
        if (*text == '"' || *text == '\\' || (unsigned char)*text < ' ')
            printf("\\u%04x", *text);
        else
            putchar(*text);
    }
    putchar('"');
}

static void print_number(const char *key, double value) {
    if (isfinite(value))
        printf(", \"%s\": %.6g", key, value);
    else
        printf(", \"%s\": null", key);
}

static void open_object(const char *key, const char *name) {
    printf("%s\n  {\"scene\": ", report.separator);
    print_string(report.scene);
    printf(", \"%s\": ", key);
    print_string(name);
    report.separator = ",";
}

void report_begin(const settings *options, bool json) {
    const char *renderer = (const char *)glGetString(GL_RENDERER);
    const char *version = (const char *)glGetString(GL_VERSION);
    report.json = json;
    report.own_sizes = options->count == 0;
    if (!json) {
        printf("%s, OpenGL %s, %dx%d, %" PRIu64 " frames\n", renderer, version, options->width,
               options->height, options->frames);
        return;
    }
    printf("{\"renderer\": ");
    print_string(renderer);
    printf(", \"version\": ");
    print_string(version);
    printf(", \"width\": %d, \"height\": %d, \"results\": [", options->width, options->height);
}

void report_scene(const char *name, size_t count) {
    report.scene = name;
    report.has_header = false;
    if (!report.json)
        printf("\n%s: %zu instances\n", name, count);
}

void report_row(const char *name, const timing *times, double bytes_each) {
    if (report.json) {
        open_object("method", name);
        print_number("cull_gpu_us", times->cull_us);
        print_number("cull_wall_us", times->cull_wall_us);
        print_number("cull_cpu_us", times->cpu_us);
        print_number("frame_gpu_ms", times->frame_ms);
        print_number("frame_wall_ms", times->frame_wall_ms);
        print_number("bytes_per_instance", bytes_each);
        printf(", \"drawn\": %" PRIu64 ", \"triangles\": %" PRIu64 "}", times->instances,
               times->triangles);
        return;
    }
    if (!report.has_header)
        printf("  %-22s %8s %8s %8s %9s %9s %9s %11s %7s\n", "method", "cull us", "wall us",
               "CPU us", "frame ms", "wall ms", "drawn", "triangles", "B each");
    report.has_header = true;
    printf("  %-22s %8.1f %8.1f %8.1f %9.3f %9.3f %9" PRIu64 " %11" PRIu64 " %7.1f\n", name,
           times->cull_us, times->cull_wall_us, times->cpu_us, times->frame_ms,
           times->frame_wall_ms, times->instances, times->triangles, bytes_each);
    (void)fflush(stdout);
}

/* Targets are for each scene's own size, so --count leaves them out. */
static void print_figure(const char *name, double value, const char *unit, int sense,
                         double bound) {
    const bool met = sense > 0 ? value >= bound : value <= bound;
    sense = report.own_sizes ? sense : 0;
    if (report.json) {
        open_object("figure", name);
        print_number("value", value);
        printf(", \"unit\": \"%s\"", unit);
        if (sense) {
            print_number(sense > 0 ? "at_least" : "at_most", bound);
            printf(", \"met\": %s", met ? "true" : "false");
        }
        putchar('}');
        return;
    }
    printf("  %-52s %10.2f %-5s", name, value, unit);
    if (sense)
        printf(" %s %g: %s", sense > 0 ? "at least" : "at most", bound, met ? "met" : "MISSED");
    putchar('\n');
    (void)fflush(stdout);
}

void report_figure(const char *name, double value, const char *unit) {
    print_figure(name, value, unit, 0, 0);
}

void report_at_least(const char *name, double value, const char *unit, double bound) {
    print_figure(name, value, unit, 1, bound);
}

void report_at_most(const char *name, double value, const char *unit, double bound) {
    print_figure(name, value, unit, -1, bound);
}

void report_scaling(const char *name, double small, double large, const char *unit) {
    enum { ABOUT_TEN = 13 };
    char both[96];
    (void)snprintf(both, sizeof both, "%s, ten times over", name);
    print_figure(name, large, unit, 0, 0);
    print_figure(both, large / small, "x", -1, ABOUT_TEN);
}

void report_end(void) {
    if (report.json)
        puts("\n]}");
}
