#include "common/base.h"

#include <stdarg.h>
#include <time.h>

void die(const char *format, ...) {
    va_list values;
    va_start(values, format);
    (void)fflush(stdout);
    (void)vfprintf(stderr, format, values);
    va_end(values);
    (void)fputc('\n', stderr);
    _Exit(1);
}

void die_on_error(void *user, myr_result result, const char *message) {
    (void)user;
    die("%s: %s", myr_result_name(result), message);
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        die("Out of memory for %zu items: ask for fewer.", count);
    return memory;
}

void *reallocate(void *memory, size_t count, size_t size) {
    void *resized = count < SIZE_MAX / size ? realloc(memory, (count ? count : 1) * size) : NULL;
    if (!resized)
        die("Out of memory for %zu items: ask for fewer.", count);
    return resized;
}

double seconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

/* SplitMix64 (Steele, Lea and Flood, 2014). */
uint32_t random_bits(rng *random) {
    uint64_t bits = random->state += 0x9e3779b97f4a7c15u;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
    return (uint32_t)(bits >> 32);
}

float random_between(rng *random, float least, float most) {
    return least + (most - least) * (float)(random_bits(random) >> 8) * 0x1p-24f;
}

/* A point in the unit 4-ball has a uniformly random direction. */
void random_rotation(rng *random, float rotation[4]) {
    versor turn;
    do {
        for (int k = 0; k < 4; k++)
            turn[k] = random_between(random, -1, 1);
    } while (glm_vec4_norm2(turn) > 1 || glm_vec4_norm2(turn) < 1e-4f);
    glm_quat_normalize(turn);
    memcpy(rotation, turn, sizeof turn);
}

void random_color(rng *random, uint8_t color[4]) {
    const float hue = random_between(random, 0, 2 * GLM_PIf);
    for (int k = 0; k < 3; k++)
        color[k] = (uint8_t)(155 + 95 * cosf(hue + (float)k * 2.1f));
    color[3] = 255;
}

myr_instances things_as_instances(const thing *things, size_t count) {
    return (myr_instances){
        .count = count,
        .positions = {things->position, sizeof *things},
        .rotations = {things->rotation, sizeof *things},
        .uniform_scales = {&things->scale, sizeof *things},
        .colors = {things->color, sizeof *things},
    };
}

void thing_matrix(const thing *item, float matrix[16]) {
    const float *turn = item->rotation;
    mat4 aligned;
    glm_quat_mat4((versor){turn[0], turn[1], turn[2], turn[3]}, aligned);
    glm_scale_uni(aligned, item->scale);
    memcpy(aligned[3], item->position, sizeof item->position);
    memcpy(matrix, aligned, sizeof aligned);
}
