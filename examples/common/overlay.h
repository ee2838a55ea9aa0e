/* Text over the picture, and lines within it. */
#ifndef EXAMPLES_OVERLAY_H
#define EXAMPLES_OVERLAY_H

#include "common/graphics.h"

/* As stb_easy_font writes them. */
typedef struct overlay_vertex {
    float position[3];
    uint8_t color[4];
} overlay_vertex;

typedef struct overlay {
    char text[2048];
    overlay_vertex *lines;
    size_t line_vertices, capacity;
    GLuint program, array, buffer;
} overlay;

void overlay_open(overlay *hud);
void overlay_close(overlay *hud);
void overlay_clear(overlay *hud);

/* Adds a line of text. */
void overlay_print(overlay *hud, const char *format, ...) __attribute__((format(printf, 2, 3)));

void overlay_line(overlay *hud, const vec3 from, const vec3 to, const uint8_t color[4]);

/* Adds the twelve edges between corners numbered by their bits: x 1, y 2, z 4. */
void overlay_box(overlay *hud, vec3 corners[8], const uint8_t color[4]);

void overlay_draw_lines(const overlay *hud, mat4 clip);
void overlay_draw_text(const overlay *hud, int width, int height);

#endif
