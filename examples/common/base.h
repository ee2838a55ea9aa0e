/* Small things that every example and test needs. */
#ifndef EXAMPLES_BASE_H
#define EXAMPLES_BASE_H

#include <glad/gl.h>
#include <myriad/myriad.h>

#include <cglm/cglm.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Prints the message and exits with status 1. */
_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* For myr_hooks.on_error: a demo has nothing better to do with an error than stop. */
void die_on_error(void *user, myr_result result, const char *message);

void *allocate(size_t count, size_t size); /* zeroed */
void *reallocate(void *memory, size_t count, size_t size);
double seconds_now(void);

typedef struct rng {
    uint64_t state;
} rng;

uint32_t random_bits(rng *random);
float random_between(rng *random, float least, float most);
void random_rotation(rng *random, float rotation[4]);
void random_color(rng *random, uint8_t color[4]);

/* One instance, as the examples keep them. */
typedef struct thing {
    float position[3], rotation[4], scale;
    uint8_t color[4];
} thing;

myr_instances things_as_instances(const thing *things, size_t count);
void thing_matrix(const thing *item, float matrix[16]);

#endif
