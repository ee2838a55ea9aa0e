#include "common/overlay.h"

#include "common_shaders.h"

#include <stb/stb_easy_font.h>
#include <stdarg.h>

enum { TEXT_VERTICES = 1 << 16 };

void overlay_open(overlay *hud) {
    *hud = (overlay){.program = program_create(SOURCES(overlay_vert), SOURCES(overlay_frag), NULL),
                     .buffer = buffer_create(16, NULL)};
    glGenVertexArrays(1, &hud->array);
    glBindVertexArray(hud->array);
    glBindBuffer(GL_ARRAY_BUFFER, hud->buffer);
    glVertexAttribPointer(0, 3, GL_FLOAT, GL_FALSE, sizeof(overlay_vertex), NULL);
    glVertexAttribPointer(1, 4, GL_UNSIGNED_BYTE, GL_TRUE, sizeof(overlay_vertex),
                          (const void *)offsetof(overlay_vertex, color));
    glEnableVertexAttribArray(0);
    glEnableVertexAttribArray(1);
}

void overlay_close(overlay *hud) {
    free(hud->lines);
}

void overlay_clear(overlay *hud) {
    hud->text[0] = '\0';
    hud->line_vertices = 0;
}

void overlay_print(overlay *hud, const char *format, ...) {
    char line[512];
    va_list values;
    va_start(values, format);
    (void)vsnprintf(line, sizeof line, format, values);
    va_end(values);
    const size_t used = strlen(hud->text);
    (void)snprintf(hud->text + used, sizeof hud->text - used, "%s\n", line);
}

void overlay_line(overlay *hud, const vec3 from, const vec3 to, const uint8_t color[4]) {
    if (hud->line_vertices == hud->capacity)
        hud->lines =
            reallocate(hud->lines, hud->capacity = 2 * hud->capacity + 2, sizeof *hud->lines);
    for (int end = 0; end < 2; end++) {
        overlay_vertex *added = &hud->lines[hud->line_vertices++];
        memcpy(added->position, end ? to : from, sizeof added->position);
        memcpy(added->color, color, sizeof added->color);
    }
}

void overlay_box(overlay *hud, vec3 corners[8], const uint8_t color[4]) {
    for (int corner = 0; corner < 8; corner++)
        for (int bit = 1; bit < 8; bit *= 2)
            if (!(corner & bit))
                overlay_line(hud, corners[corner], corners[corner | bit], color);
}

static void draw(const overlay *hud, GLenum mode, const overlay_vertex *vertices, size_t count,
                 mat4 clip) {
    glUseProgram(hud->program);
    glUniformMatrix4fv(0, 1, GL_FALSE, clip[0]);
    glBindVertexArray(hud->array);
    glBindBuffer(GL_ARRAY_BUFFER, hud->buffer);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)(count * sizeof *vertices), vertices, GL_STREAM_DRAW);
    glDepthMask(GL_FALSE);
    glDrawArrays(mode, 0, (GLsizei)count);
    glDepthMask(GL_TRUE);
}

void overlay_draw_lines(const overlay *hud, mat4 clip) {
    if (hud->line_vertices > 0)
        draw(hud, GL_LINES, hud->lines, hud->line_vertices, clip);
}

void overlay_draw_text(const overlay *hud, int width, int height) {
    static overlay_vertex quads[TEXT_VERTICES], triangles[TEXT_VERTICES / 2 * 3];
    const float zoom = width >= 1000 ? 2 : 1;
    mat4 clip;
    glm_ortho(0, (float)width / zoom, (float)height / zoom, 0, -1, 1, clip);
    glDisable(GL_DEPTH_TEST);
    glDisable(GL_CULL_FACE);
    for (int shadow = 1; shadow >= 0; shadow--) {
        const uint8_t light = shadow ? 0 : 255;
        const float at = 4 + (float)shadow / zoom;
        const size_t count = 6 * (size_t)stb_easy_font_print(at, at, (char *)hud->text,
                                                             (uint8_t[]){light, light, light, 255},
                                                             quads, sizeof quads);
        for (size_t i = 0; i < count; i++)
            triangles[i] = quads[i / 6 * 4 + (const size_t[]){0, 1, 2, 0, 2, 3}[i % 6]];
        draw(hud, GL_TRIANGLES, triangles, count, clip);
    }
}
