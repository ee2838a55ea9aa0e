/* Timing methods, and comparing their pictures. */
#include "bench/bench.h"

#include "bench_shaders.h"

enum { BLOCK = 16 };

/* Rounding moves a few edges across pixel centres; elsewhere it moves depth by a few ulps. */
#define DEPTH_TOLERANCE 1e-5f
#define MOST_DIFFERING 0.002

static const float ground_color[4] = {0.55f, 0.2f, 0.35f, 1};

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, ascending);
    return values[count / 2];
}

static void draw_ground(const scene *world, const camera *eye) {
    static GLuint program;
    if (!program)
        program = program_create(SOURCES(ground_vert), SOURCES(flat_frag), NULL);
    glUseProgram(program);
    glUniformMatrix4fv(0, 1, GL_FALSE, eye->clip[0]);
    glBindVertexArray(world->ground_array);
    glDrawElements(GL_TRIANGLES, (GLsizei)world->ground.index_count, GL_UNSIGNED_INT, NULL);
}

void render(const bench *run, const scene *world, method *way, uint64_t frame) {
    const camera eye = scene_camera(world, &run->options, frame);
    if (way && way->cull)
        way->cull(way, &eye);
    target_begin(&run->surface, ground_color, 1);
    glEnable(GL_DEPTH_TEST);
    (world->two_sided ? glDisable : glEnable)(GL_CULL_FACE);
    if (world->ground_array)
        draw_ground(world, &eye);
    if (way)
        way->draw(way, &eye);
}

static void cull_only(const bench *run, const scene *world, method *way, uint64_t frame) {
    const camera eye = scene_camera(world, &run->options, frame);
    way->cull(way, &eye);
}

/* A GPU that has been idle or lightly used runs at a fraction of its clock. This keeps it busy
 * until a batch of clears is as quick as it has ever been. */
void wake_gpu(const bench *run) {
    static double quickest = INFINITY;
    const double start = seconds_now(), least = isinf(quickest) ? 0.5 : 0.02;
    for (bool awake = false; seconds_now() - start < (awake ? least : 2);) {
        const double before = seconds_now();
        for (int i = 0; i < 16; i++)
            target_begin(&run->surface, (const float[4]){0.05f * (float)i}, 1);
        glFinish();
        quickest = fmin(quickest, seconds_now() - before);
        awake = seconds_now() - before < 1.03 * quickest + 1e-4;
    }
}

typedef void stepper(const bench *run, const scene *world, method *way, uint64_t frame);

/* A driver runs a new program slowly for its first few dozen uses. */
static void warm_up(const bench *run, const scene *world, method *way, stepper *step) {
    const double start = seconds_now();
    for (int frame = 0; frame < 200 && seconds_now() - start < 0.05; frame++) {
        step(run, world, way, 0);
        glFinish();
    }
}

typedef struct times {
    double gpu, wall, cpu; /* seconds a frame */
} times;

/* The medians of each frame's GPU and CPU time; then the wall time with no queries in the way. */
static times time_frames(const bench *run, const scene *world, method *way, stepper *step) {
    const size_t frames = run->options.frames;
    GLuint *queries = allocate(frames, sizeof *queries);
    double *gpu = allocate(frames, sizeof *gpu), *cpu = allocate(frames, sizeof *cpu);
    glGenQueries((GLsizei)frames, queries);
    wake_gpu(run);
    warm_up(run, world, way, step);
    for (size_t frame = 0; frame < frames; frame++) {
        glBeginQuery(GL_TIME_ELAPSED, queries[frame]);
        const double start = seconds_now();
        step(run, world, way, frame + 1);
        cpu[frame] = seconds_now() - start;
        glEndQuery(GL_TIME_ELAPSED);
    }
    for (size_t frame = 0; frame < frames; frame++) {
        GLuint64 nanoseconds = 0;
        glGetQueryObjectui64v(queries[frame], GL_QUERY_RESULT, &nanoseconds);
        gpu[frame] = (double)nanoseconds * 1e-9;
    }
    times result = {.gpu = median(gpu, frames), .cpu = median(cpu, frames)};
    step(run, world, way, 0);
    step(run, world, way, 0);
    glFinish();
    const double start = seconds_now();
    for (size_t frame = 0; frame < frames; frame++)
        step(run, world, way, frame + 1);
    glFinish();
    result.wall = (seconds_now() - start) / (double)frames;
    glDeleteQueries((GLsizei)frames, queries);
    free(queries);
    free(gpu);
    free(cpu);
    return result;
}

double measure_clear(const bench *run) {
    return time_frames(run, &(scene){.forward = {0, 0, -1}, .far = 1}, NULL, render).gpu * 1e3;
}

timing measure_cull(const bench *run, const scene *world, method *way) {
    const times cull = way->cull ? time_frames(run, world, way, cull_only) : (times){0};
    return (timing){cull.gpu * 1e6, cull.wall * 1e6, cull.cpu * 1e6};
}

timing measure(const bench *run, const scene *world, method *way) {
    const times frame = time_frames(run, world, way, render);
    timing result = measure_cull(run, world, way);
    result.frame_ms = frame.gpu * 1e3;
    result.frame_wall_ms = frame.wall * 1e3;
    way->count(way, &result.instances, &result.triangles);
    report_row(way->name, &result, (double)way->bytes / (double)world->count);
    return result;
}

/* The last of a few frames, so that occlusion has a history, and a stale one. */
static void render_a_while(const bench *run, const scene *world, method *way) {
    for (uint64_t frame = 0; frame < 3; frame++)
        render(run, world, way, frame);
}

void check_depth(const bench *run, const scene *world, method *a, method *b, bool exactly) {
    const size_t pixels = (size_t)run->options.width * (size_t)run->options.height;
    float *depths[2];
    for (int k = 0; k < 2; k++) {
        render_a_while(run, world, k ? b : a);
        depths[k] = target_read_depth(&run->surface);
    }
    size_t differing = 0;
    for (size_t i = 0; i < pixels; i++)
        differing += fabsf(depths[0][i] - depths[1][i]) > (exactly ? 0 : DEPTH_TOLERANCE);
    if ((double)differing > (exactly ? 0 : MOST_DIFFERING * (double)pixels))
        die("%s: \"%s\" and \"%s\" differ in depth at %zu pixels, so no ratio is quoted.",
            world->name, a->name, b->name, differing);
    free(depths[0]);
    free(depths[1]);
}

double compare_rows(const bench *run, const scene *world, method *a, method *b) {
    const size_t width = (size_t)run->options.width, rows = (size_t)run->options.height / BLOCK;
    uint8_t *pictures[2];
    for (int k = 0; k < 2; k++) {
        render_a_while(run, world, k ? b : a);
        pictures[k] = target_read_color(&run->surface);
    }
    double worst = 0;
    for (size_t row = 0; row < rows; row++) {
        double sums[2][4] = {{0}};
        for (size_t i = 4 * row * BLOCK * width; i < 4 * (row + 1) * BLOCK * width; i++)
            for (int k = 0; k < 2; k++)
                sums[k][i % 4] += pictures[k][i];
        for (int channel = 0; channel < 3; channel++)
            worst = fmax(worst, fabs(sums[1][channel] / sums[0][channel] - 1));
    }
    free(pictures[0]);
    free(pictures[1]);
    return worst;
}
