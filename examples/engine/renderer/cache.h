/* The engine's state cache: it skips GL calls that would change nothing. */
#ifndef ENGINE_CACHE_H
#define ENGINE_CACHE_H

#include <glad/gl.h>

enum { CACHED_UNITS = 4 };

typedef struct cache {
    GladGLContext gl;
    GLuint program, vertex_array, framebuffer, textures[CACHED_UNITS];
} cache;

void cache_use_program(cache *state, GLuint program);
void cache_bind_vertex_array(cache *state, GLuint array);
void cache_bind_framebuffer(cache *state, GLuint framebuffer);
void cache_bind_texture(cache *state, GLuint unit, GLuint texture);
void cache_forget_all(cache *state);

/* What Myriad changes for a host that tracks its own state; see docs/integration.md. */
void cache_after_cull(cache *state);
void cache_after_draw(cache *state);

#endif
