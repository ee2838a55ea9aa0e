/* Hills with grass on them, for the demos that show grass. */
#ifndef EXAMPLES_MEADOW_H
#define EXAMPLES_MEADOW_H

#include "common/landscape.h"
#include "common/stage.h"

#include <myriad/grass.h>

enum { MEADOW_MAP_SIZE = 512 };

typedef struct meadow {
    stage scene;
    hills land;
    myr_map heights, colors;
    myr_grass *grass;
} meadow;

/* Makes the hills, their colours and the stage. With `repeats`, they tile the world. */
void meadow_open(meadow *field, demo *app, float size, bool repeats);

/* A descriptor for the field's maps and the stage's layers, and rules for `blades` in all. */
myr_grass_desc meadow_grass_desc(const meadow *field, myr_grass_kind kind, double blades);

/* Call it again after painting `colors`. */
void meadow_upload_colors(const meadow *field);

/* On a repeating field too. */
float meadow_height(const meadow *field, float x, float z);

/* A whole frame. */
void meadow_draw(meadow *field, const myr_body *bodies, uint32_t body_count);
int meadow_close(meadow *field);

#endif
