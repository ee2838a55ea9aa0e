/* The painted maps: their history, and their files. */
#ifndef PAINT_CANVAS_H
#define PAINT_CANVAS_H

#include "common/meadow.h"

enum { MAP_DENSITY, MAP_SIZE, MAP_COLOR, MAPS, UNDO_DEPTH = 64 };

typedef struct snapshot {
    int map;
    void *texels;
} snapshot;

typedef struct canvas {
    myr_map maps[MAPS];
    snapshot history[UNDO_DEPTH];
    size_t strokes;
    const char *folder;
} canvas;

/* Loads those of the files that exist. Stops the program if one is broken. */
void canvas_load(canvas *maps);

/* Returns false, with a message and with the old files as they were, if it cannot. */
bool canvas_save(const canvas *maps);

/* Remembers the map before a stroke changes it. */
void canvas_begin_stroke(canvas *maps, int map);

/* Returns false if there is nothing to undo. */
bool canvas_undo(canvas *maps);

#endif
