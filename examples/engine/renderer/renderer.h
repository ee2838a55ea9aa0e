/* A small deferred renderer with reversed depth and TAA, into which Myriad has been dropped. */
#ifndef ENGINE_RENDERER_H
#define ENGINE_RENDERER_H

#include <myriad/grass.h>

typedef struct renderer renderer;

typedef struct renderer_frame {
    const float *view;
    float eye[3];
    double time, step;
    int width, height;
    uint32_t framebuffer, depth; /* the picture goes to the first; the second is its attachment */
    bool no_culling;
} renderer_frame;

/* `myr` was made with host_tracks_state. Returns null if a shader fails. */
renderer *renderer_create(myr_proc (*get_proc)(const char *), myr_context *myr, myr_grass *grass);
void renderer_destroy(renderer *self);

/* Uploads interleaved positions and normals to buffers of its own, and makes a model of those. */
myr_model renderer_add_mesh(renderer *self, const float (*vertices)[6], uint32_t vertex_count,
                            const uint32_t *indices, uint32_t index_count,
                            const myr_bounds *bounds);

myr_view renderer_view(const renderer *self);
void renderer_draw(renderer *self, const renderer_frame *frame);

#endif
