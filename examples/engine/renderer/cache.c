#include "cache.h"

#include <stdbool.h>

#define UNKNOWN (~0u)

static bool changes(GLuint *known, GLuint wanted) {
    const bool differs = *known != wanted;
    *known = wanted;
    return differs;
}

void cache_use_program(cache *state, GLuint program) {
    if (changes(&state->program, program))
        state->gl.UseProgram(program);
}

void cache_bind_vertex_array(cache *state, GLuint array) {
    if (changes(&state->vertex_array, array))
        state->gl.BindVertexArray(array);
}

void cache_bind_framebuffer(cache *state, GLuint framebuffer) {
    if (changes(&state->framebuffer, framebuffer))
        state->gl.BindFramebuffer(GL_FRAMEBUFFER, framebuffer);
}

void cache_bind_texture(cache *state, GLuint unit, GLuint texture) {
    if (changes(&state->textures[unit], texture)) {
        state->gl.ActiveTexture(GL_TEXTURE0 + unit);
        state->gl.BindTexture(GL_TEXTURE_2D, texture);
    }
}

void cache_forget_all(cache *state) {
    state->program = state->vertex_array = state->framebuffer = UNKNOWN;
    for (int unit = 0; unit < CACHED_UNITS; unit++)
        state->textures[unit] = UNKNOWN;
}

void cache_after_cull(cache *state) {
    state->program = state->textures[0] = UNKNOWN;
    state->gl.BindSampler(0, 0);
}

void cache_after_draw(cache *state) {
    state->vertex_array = UNKNOWN;
}
