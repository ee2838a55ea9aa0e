/* Myriad: GPU-driven instanced rendering for OpenGL 4.3 and later.
 *
 * Rules for every function, unless its comment says otherwise:
 * - Call it on the thread where the context's GL context is current.
 * - Pointers need to live only until it returns. Zero in a descriptor means the default.
 * - A call that returns an error has changed nothing. Any call may return MYR_ERROR_ARGUMENT,
 *   MYR_ERROR_HANDLE or, if it allocates, MYR_ERROR_MEMORY and MYR_ERROR_GPU_MEMORY.
 * - Changes to models, sets and instances show from the next myr_frame_begin.
 * - Matrices are column-major and quaternions are x, y, z, w. */
#ifndef MYRIAD_MYRIAD_H
#define MYRIAD_MYRIAD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* ---- Limits ---------------------------------------------------------------------------------- */

#define MYR_MAX_INSTANCES (1u << 30) /* in one set */
#define MYR_MAX_SETS 65535u
#define MYR_MAX_MODELS 65535u
#define MYR_MAX_VIEWS 255u
#define MYR_MAX_LODS 8u
#define MYR_MAX_PARTS 4096u /* in one model, over all its LODs */
#define MYR_MAX_ATTRIBUTES 15u
#define MYR_MAX_EXTRA_PLANES 6u
#define MYR_MAX_CUSTOM_SIZE 32768u /* bytes an instance */
#define MYR_MAX_MAGNITUDE 1e12f    /* of any coordinate, scale or distance */

/* ---- Errors ---------------------------------------------------------------------------------- */

typedef enum myr_result {
    MYR_OK,
    MYR_ERROR_ARGUMENT,       /* a null pointer, an unknown enum or fields that contradict */
    MYR_ERROR_NOT_FINITE,     /* NaN or infinity */
    MYR_ERROR_HANDLE,         /* null, destroyed, or another owner's */
    MYR_ERROR_RANGE,          /* an index or a value outside what it refers to */
    MYR_ERROR_LIMIT,          /* past a MYR_MAX_ limit or one of the driver's */
    MYR_ERROR_FORMAT,         /* the set's storage format cannot hold this transform */
    MYR_ERROR_ORDER,          /* a call that must come first was not made */
    MYR_ERROR_IN_USE,         /* something still refers to the object */
    MYR_ERROR_GPU_WRITTEN,    /* the CPU cannot see the instances of a GPU-written set */
    MYR_ERROR_CUSTOM_STRIDE,  /* the shader's custom struct and the set's differ in size */
    MYR_ERROR_GL_STATE,       /* GL's state contradicts what the call was told */
    MYR_ERROR_GL_VERSION,     /* no current context, or one older than 4.3 */
    MYR_ERROR_VERTEX_STORAGE, /* the driver has no storage buffers in the vertex stage */
    MYR_ERROR_SHADER,         /* the driver refused one of the library's shaders */
    MYR_ERROR_MEMORY,
    MYR_ERROR_GPU_MEMORY
} myr_result;

/* The enumerator's name, and a general sentence on what to fix. Static text; any thread. */
const char *myr_result_name(myr_result result);
const char *myr_result_advice(myr_result result);

typedef struct myr_hooks {
    /* Like realloc, and like free when size is 0. Default: the C library's. */
    void *(*reallocate)(void *user, void *memory, size_t size);
    /* Called with each error before it is returned. The message lives until the hook returns. */
    void (*on_error)(void *user, myr_result result, const char *message);
    void *user;
    /* Calls job(data, i) for each i below count, on any threads, and returns when all have. Large
     * edits are shared out this way, and their jobs call `reallocate`. Default: one by one. */
    void (*run_jobs)(void *user, void (*job)(void *data, uint32_t index), void *data,
                     uint32_t count);
} myr_hooks;

/* ---- Handles: passed by value, all zero is null ---------------------------------------------- */

typedef struct myr_context myr_context;
typedef struct myr_batch myr_batch;

typedef struct myr_model {
    uint32_t index, generation;
} myr_model;

typedef struct myr_set {
    uint32_t index, generation;
} myr_set;

typedef struct myr_view {
    uint32_t index, generation;
} myr_view;

/* `id` is what the shader sees. A set numbers its instances 0, 1, 2... as they are added, and
 * gives the id of a removed one to a new one only after the next call of myr_frame_begin. */
typedef struct myr_instance {
    uint32_t id, generation;
} myr_instance;

/* ---- Context --------------------------------------------------------------------------------- */

typedef void (*myr_proc)(void);

typedef struct myr_context_desc {
    myr_proc (*get_proc)(const char *name); /* required; glfwGetProcAddress, for example */
    myr_hooks hooks;
    /* Do not save, restore or check GL state. docs/integration.md lists what calls then change. */
    bool host_tracks_state;
    /* With `choose_slots`, the library's GLSL uses four storage bindings from `first_binding` and
     * the vertex attribute at `location`. Without: bindings 4 to 7, and location 15. */
    bool choose_slots;
    uint32_t first_binding, location;
} myr_context_desc;

/* Fails with MYR_ERROR_GL_VERSION or MYR_ERROR_SHADER; the detail goes to hooks.on_error. */
myr_result myr_context_create(const myr_context_desc *desc, myr_context **context);

/* Destroys the context and all that it owns. Null is allowed. */
void myr_context_destroy(myr_context *context);

/* The same without any GL call, for when the GL context is lost or already gone. */
void myr_context_abandon(myr_context *context);

/* What the last failed call said. The text lives until the next failure. */
const char *myr_last_error(const myr_context *context);

typedef enum myr_glsl_kind {
    MYR_GLSL_VERTEX,   /* myr_instance() and its transforms */
    MYR_GLSL_FRAGMENT, /* the dither for LOD cross-fades */
    MYR_GLSL_COMPUTE   /* reading and writing a GPU-written set */
} myr_glsl_kind;

/* GLSL to put after a shader's `#version 430` line; see docs/shaders.md. The text lives as long
 * as the context. Fails with MYR_ERROR_VERTEX_STORAGE. */
myr_result myr_glsl(myr_context *context, myr_glsl_kind kind, const char **text);

/* ---- Models ---------------------------------------------------------------------------------- */

typedef struct myr_array {
    const void *data;
    size_t stride; /* bytes between elements; 0: tightly packed */
} myr_array;

typedef enum myr_type {
    MYR_FLOAT,
    MYR_HALF,
    MYR_INT8,
    MYR_UINT8,
    MYR_INT16,
    MYR_UINT16,
    MYR_INT32,
    MYR_UINT32,
    MYR_INT_2_10_10_10 /* four components in one word */
} myr_type;

typedef enum myr_reading { MYR_AS_FLOAT, MYR_AS_NORMALIZED, MYR_AS_INTEGER } myr_reading;

typedef struct myr_attribute {
    uint32_t location, components;
    const void *data; /* copied; or null, to read the host's `buffer` from `offset` */
    size_t stride;    /* bytes; 0: tightly packed */
    myr_type type;
    myr_reading reading;
    uint32_t buffer;
    size_t offset;
} myr_attribute;

/* Triangle lists, either all in arrays or all in the host's buffers, which must outlive the model.
 * With no indices, vertices are taken in order. With no attributes, the shader builds the
 * vertices from their numbers. */
typedef struct myr_geometry {
    const myr_attribute *attributes; /* the first is the position */
    uint32_t attribute_count;
    uint32_t vertex_count; /* arrays only */
    const void *indices;
    uint32_t index_count;  /* arrays only */
    uint32_t index_buffer; /* the host's, in place of `indices` */
    bool short_indices;    /* uint16_t, not uint32_t */
} myr_geometry;

typedef struct myr_part {
    uint32_t first_index, index_count;
    int32_t base_vertex;
    uint32_t material; /* what myr_draw selects by */
    uint32_t number;   /* the host's own; the shader sees it */
    uint32_t layers;   /* drawn in views that share a bit with this; 0: in all */
} myr_part;

/* LODs go from fine to coarse. After the first, each gives `error` or each gives `distance`. */
typedef struct myr_lod {
    const myr_part *parts;
    uint32_t part_count; /* 0: nothing is drawn at this LOD */
    float error;         /* how far it strays from the true shape, in model units */
    float distance;      /* where it takes over, in world units */
    bool missing;        /* not resident: the next coarser LOD stands in, or else the next finer */
} myr_lod;

typedef struct myr_bounds {
    float min[3], max[3];
    float radius; /* of a sphere about the box's centre that also holds the model; 0: none */
} myr_bounds;

typedef struct myr_model_desc {
    myr_geometry geometry;
    const myr_lod *lods; /* null: one LOD with one part, of all the array geometry */
    uint32_t lod_count;
    uint32_t material;        /* of that one part */
    const myr_bounds *bounds; /* null: measured, which needs an array of float positions */
    float margin;             /* how far the shader moves a vertex, in model units */
    float cross_fade;         /* LODs blend over this fraction of their distance; 0: they switch */
} myr_model_desc;

/* Fails with MYR_ERROR_RANGE for an index or part outside the geometry, MYR_ERROR_NOT_FINITE and
 * MYR_ERROR_LIMIT. */
myr_result myr_model_create(myr_context *context, const myr_model_desc *desc, myr_model *model);

/* Replaces everything about a model, under its instances. Fails as myr_model_create does. */
myr_result myr_model_replace(myr_context *context, myr_model model, const myr_model_desc *desc);

/* Fails with MYR_ERROR_IN_USE while a set has the model. */
myr_result myr_model_destroy(myr_context *context, myr_model model);

/* ---- Sets ------------------------------------------------------------------------------------ */

/* docs/scenes.md gives each format's error. Sizes include the colour. */
typedef enum myr_format {
    MYR_FORMAT_FULL,    /* 48 bytes: position, rotation and a scale for each axis */
    MYR_FORMAT_COMPACT, /* 16 bytes and a 4-byte id: quantised, with one scale for all axes */
    MYR_FORMAT_AFFINE,  /* 64 bytes: any affine transform, shear included */
    MYR_FORMAT_PLAIN    /* 48 bytes of floats in id order, with no cells: for sets that all move */
} myr_format;

typedef struct myr_storage {
    myr_format format;
    float position_step;  /* compact positions snap to this power of two; 0: 1/256 */
    uint32_t custom_size; /* bytes of the host's own an instance, a multiple of 4 */
    bool keep_previous;   /* keep last frame's transforms, for motion vectors */
    /* Above 0, the host's compute shaders write the set, which has this many plain slots. */
    uint32_t gpu_capacity;
} myr_storage;

/* Beyond `start`, a fraction max(least, (start / distance)^falloff) of the instances is drawn. */
typedef struct myr_thinning {
    float start;   /* world units; 0: no thinning */
    float falloff; /* 0: 1 */
    float least;   /* 0: 1/32 */
    /* Survivors may grow to cover for the rest, along each model axis by (1 / fraction)^growth:
     * {1, 0, 0} widens a blade, {0.5, 0.5, 0.5} enlarges a bush. Each is from 0 to 1. */
    float growth[3];
    bool by_id; /* choose by id, which suits things that move, and not by position */
} myr_thinning;

typedef struct myr_set_options {
    uint32_t number;     /* the host's own; the shader sees it */
    uint32_t layers;     /* drawn in views that share a bit with this; 0: in all */
    float draw_distance; /* from the eye to an instance's position; 0: unlimited */
    float margin;        /* how far the shader moves a vertex, in world units */
    myr_thinning thinning;
} myr_set_options;

typedef struct myr_set_desc {
    myr_model model;
    myr_storage storage;
    myr_set_options options;
    myr_batch *batch; /* its storage and instances become the set's; success consumes it */
    /* It goes to the GPU over several frames, within their `stream_bytes`, and is drawn once all of
     * it is there. Until then it can be edited and searched as any set can. */
    bool streamed;
} myr_set_desc;

typedef struct myr_set_info {
    myr_model model;
    myr_storage storage;
    myr_set_options options;
    size_t count; /* instances, hidden ones included */
    bool hidden;
    bool streaming; /* it is `streamed`, and not yet drawn */
} myr_set_info;

/* Fails with MYR_ERROR_LIMIT, MYR_ERROR_RANGE and MYR_ERROR_NOT_FINITE; and if it is both
 * `streamed` and GPU-written, with MYR_ERROR_GPU_WRITTEN. */
myr_result myr_set_create(myr_context *context, const myr_set_desc *desc, myr_set *set);
myr_result myr_set_destroy(myr_context *context, myr_set set);
myr_result myr_set_describe(myr_context *context, myr_set set, myr_set_info *info);
myr_result myr_set_configure(myr_context *context, myr_set set, const myr_set_options *options);
myr_result myr_set_show(myr_context *context, myr_set set, bool shown);

/* Places the whole set by an affine 4x4 matrix; null removes it. With `teleport`, the change makes
 * no motion vector. Fails with MYR_ERROR_RANGE if the matrix has no inverse. */
myr_result myr_set_parent(myr_context *context, myr_set set, const double *matrix, bool teleport);

/* From the next myr_frame_begin, keeps GPU memory for this many instances and an eighth more, so
 * that no frame pays for growing to that size. It replaces the last reserve for the storage's
 * format, and those of different formats add up. Any set may use it. Fails with MYR_ERROR_LIMIT. */
myr_result myr_reserve(myr_context *context, const myr_storage *storage, size_t count);

/* ---- Instances ------------------------------------------------------------------------------- */

/* An array left null keeps its value in an update, and in an add is the identity, white or zero. */
typedef struct myr_instances {
    size_t count;
    myr_array positions;         /* float[3] */
    myr_array precise_positions; /* double[3]; with `matrices`, replaces their translation */
    myr_array rotations;         /* float[4], of any length but zero */
    myr_array scales;            /* float[3]; negative ones mirror */
    myr_array uniform_scales;    /* float */
    myr_array matrices;          /* float[16], in place of positions, rotations and scales */
    myr_array colors;            /* uint8_t[4]: red, green, blue, alpha */
    myr_array custom;            /* custom_size bytes */
    bool teleport;               /* an update makes no motion vector */
} myr_instances;

/* An instance as stored, in its set's space. */
typedef struct myr_instance_state {
    double position[3];
    float basis[9];    /* three columns: rotation and scale together */
    float rotation[4]; /* in an affine set, the nearest to the basis */
    float scale[3];
    uint8_t color[4];
    bool hidden;
} myr_instance_state;

/* Wherever a function takes `handles`, null stands for ids 0 to count - 1. All but myr_set_add
 * fail with MYR_ERROR_GPU_WRITTEN on a GPU-written set. */

/* `handles` receives `count` handles, unless null. Fails with MYR_ERROR_NOT_FINITE,
 * MYR_ERROR_RANGE, MYR_ERROR_FORMAT and MYR_ERROR_LIMIT. */
myr_result myr_set_add(myr_context *context, myr_set set, const myr_instances *instances,
                       myr_instance *handles);

/* Moves or recolours instances, or rewrites their custom data. Fails as myr_set_add does. */
myr_result myr_set_update(myr_context *context, myr_set set, const myr_instance *handles,
                          const myr_instances *instances);

myr_result myr_set_hide(myr_context *context, myr_set set, const myr_instance *handles,
                        size_t count, bool hidden);
myr_result myr_set_remove(myr_context *context, myr_set set, const myr_instance *handles,
                          size_t count);

/* Reads instances, edits since the last frame included, with no GL call. `custom` receives
 * count * custom_size bytes. Either output may be null. */
myr_result myr_set_read(myr_context *context, myr_set set, const myr_instance *handles,
                        size_t count, myr_instance_state *states, void *custom);

/* The handle of the instance that has this id now. */
myr_result myr_set_handle(myr_context *context, myr_set set, uint32_t id, myr_instance *handle);

/* Sorts and packs instances for myr_set_desc.batch. Any thread, with no GL context; the hooks may
 * be null. Fails as myr_set_add does. */
myr_result myr_batch_create(const myr_hooks *hooks, const myr_storage *storage,
                            const myr_instances *instances, myr_batch **batch);

/* For a batch that no set took. Any thread; null is allowed. */
void myr_batch_destroy(myr_batch *batch);

/* Runs the current compute program, which includes MYR_GLSL_COMPUTE, on a GPU-written set, with
 * the barriers before and after. Call it between myr_frame_begin and myr_cull. Fails with
 * MYR_ERROR_ORDER, MYR_ERROR_LIMIT, MYR_ERROR_GL_STATE and MYR_ERROR_CUSTOM_STRIDE. */
myr_result myr_set_dispatch(myr_context *context, myr_set set, uint32_t groups_x, uint32_t groups_y,
                            uint32_t groups_z);

/* ---- Queries: in world space, on the model's box, with the latest edits ---------------------- */

typedef struct myr_hit {
    myr_set set;
    myr_instance instance;
    double distance; /* along a ray, in world units */
} myr_hit;

/* Hidden sets and instances are left out. */
typedef struct myr_query {
    myr_set set;     /* null: every set but the GPU-written ones */
    uint32_t layers; /* only sets that share a bit with this; 0: all */
    myr_hit *hits;
    size_t capacity;
} myr_query;

/* The nearest `capacity` hits within `reach` (0: unlimited), nearest first. */
myr_result myr_query_ray(myr_context *context, const myr_query *query, const double origin[3],
                         const double direction[3], double reach, size_t *count);

/* `count` is all that were found, and may exceed the `capacity` that were written. */
myr_result myr_query_sphere(myr_context *context, const myr_query *query, const double center[3],
                            double radius, size_t *count);
myr_result myr_query_box(myr_context *context, const myr_query *query, const double min[3],
                         const double max[3], size_t *count);

/* The set and instance behind the GLSL's `pick`. {0, 0} is never one: clear the target to it. */
myr_result myr_pick(myr_context *context, const uint32_t pick[2], myr_hit *hit);

/* The boxes of a set's cells, in the set's space, for debug drawing. `count` is
 * all of them, and may exceed `capacity`. */
myr_result myr_set_cells(myr_context *context, myr_set set, myr_bounds *cells, size_t capacity,
                         size_t *count);

/* ---- Frames and views ------------------------------------------------------------------------ */

typedef struct myr_frame_desc {
    double origin[3];    /* the world point that cameras and shader positions are relative to */
    float lod_bias;      /* added to every camera's */
    bool measure;        /* gather GPU counters and timings, for myr_stats and myr_view_stats */
    size_t stream_bytes; /* about how much of the `streamed` sets to upload; 0: 512 KiB */
} myr_frame_desc;

/* Commits all edits and ends the last frame's results. `desc` may be null. If memory runs out,
 * or with MYR_ERROR_LIMIT, there is no frame until a later call succeeds, and no edit is lost. */
myr_result myr_frame_begin(myr_context *context, const myr_frame_desc *desc);

typedef struct myr_view_desc {
    const char *label; /* for graphics debuggers */
    /* Deliver instances as ordinary vertex attributes, to shaders without Myriad's GLSL: a mat4
     * at `matrix_location` and the three after it, and a vec4 at `color_location`. */
    bool attributes;
    uint32_t matrix_location, color_location;
} myr_view_desc;

/* Fails with MYR_ERROR_LIMIT and MYR_ERROR_RANGE. `desc` may be null. */
myr_result myr_view_create(myr_context *context, const myr_view_desc *desc, myr_view *view);
myr_result myr_view_destroy(myr_context *context, myr_view view);

typedef struct myr_camera {
    myr_view view;
    const float *view_matrix; /* 4x4, from origin-relative space; null: the identity */
    const float *projection;  /* 4x4, required */
    /* x, y, width, height in pixels. Occlusion, LOD errors, min_pixels and jitter need it. */
    int32_t viewport[4];

    bool zero_to_one;    /* glClipControl's GL_ZERO_TO_ONE */
    bool upper_left;     /* glClipControl's GL_UPPER_LEFT */
    bool reversed_depth; /* greater is nearer */
    bool depth_clamp;    /* GL_DEPTH_CLAMP: the near and far planes cull nothing */
    float jitter;        /* pixels by which the drawn projection may be offset from this one */

    uint32_t layers;     /* only sets and parts that share a bit with this; 0: all */
    const float *planes; /* a, b, c, d each: keeps what reaches ax + by + cz + d >= 0 */
    uint32_t plane_count;

    bool occlusion;  /* cull in two phases; myr_cull_late must follow the early draws */
    bool no_culling; /* keep what planes and occlusion would remove: the reference picture */

    /* Measure LODs, draw distances and thinning from that view's camera, which is culled in this
     * call or earlier in the frame. */
    myr_view lod_view;
    float lod_pixels;     /* the error that a LOD may show; 0: 1 pixel */
    float lod_bias;       /* each +1 halves the distances at which LODs switch */
    float lod_hysteresis; /* fraction of those distances, up to 0.5; 0: 0.05; negative: none */
    bool cut;             /* the camera jumped: forget the hysteresis */
    float min_pixels;     /* drop instances whose bounding sphere is narrower on screen */
} myr_camera;

/* Finds what each camera sees, for all of them in shared dispatches. A view may be culled again
 * in a frame, which replaces its results. Fails with MYR_ERROR_ORDER outside a frame,
 * MYR_ERROR_NOT_FINITE, MYR_ERROR_RANGE and MYR_ERROR_LIMIT. After MYR_ERROR_SHADER, or if memory
 * runs out, these views have no results. */
myr_result myr_cull(myr_context *context, const myr_camera *cameras, uint32_t count);

typedef struct myr_depth {
    uint32_t texture;  /* a depth or depth-stencil GL_TEXTURE_2D, holding the camera's viewport */
    bool multisampled; /* it is a GL_TEXTURE_2D_MULTISAMPLE */
} myr_depth;

/* Occlusion's second phase: tests the view's instances against the depth drawn so far, and makes
 * the newly visible ones the late phase. Fails with MYR_ERROR_ORDER, MYR_ERROR_GL_STATE,
 * MYR_ERROR_RANGE, MYR_ERROR_LIMIT and MYR_ERROR_SHADER. */
myr_result myr_cull_late(myr_context *context, myr_view view, const myr_depth *depth);

#define MYR_ANY_MATERIAL UINT32_MAX        /* every material below the next */
#define MYR_RESERVED_MATERIALS 0xffff0000u /* numbers from here up are for grass */

/* Without occlusion, everything is early. */
typedef enum myr_phase { MYR_PHASE_BOTH, MYR_PHASE_EARLY, MYR_PHASE_LATE } myr_phase;

/* Drawing cross-fading instances apart lets the other shader do without `discard`. */
typedef enum myr_fading { MYR_FADING_TOO, MYR_FADING_NONE, MYR_FADING_ONLY } myr_fading;

typedef struct myr_draw_desc {
    myr_view view;
    uint32_t material; /* or MYR_ANY_MATERIAL */
    myr_phase phase;
    myr_fading fading;
} myr_draw_desc;

/* Draws with the host's current program, framebuffer and state, any number of times in the frame
 * of the cull. Fails with MYR_ERROR_ORDER, MYR_ERROR_GL_STATE and MYR_ERROR_CUSTOM_STRIDE. */
myr_result myr_draw(myr_context *context, const myr_draw_desc *desc);

/* One glMultiDrawElementsIndirect, for a host that issues its own; see docs/integration.md. */
typedef struct myr_draw_call {
    uint32_t vertex_array;
    uint32_t instance_binding, instance_buffer, instance_stride; /* for glBindVertexBuffer */
    uint32_t storage_buffers[4]; /* for the four storage bindings, in order */
    uint32_t indirect_buffer;    /* it holds the visible list too */
    size_t indirect_offset;
    uint32_t index_type, command_count, command_stride;
    bool mirrored; /* reverse glFrontFace */
} myr_draw_call;

/* The calls that myr_draw would make, good for this frame. `count` is all of them, and may exceed
 * `capacity`. Fails with MYR_ERROR_ORDER. */
myr_result myr_draw_calls(myr_context *context, const myr_draw_desc *desc, myr_draw_call *calls,
                          size_t capacity, size_t *count);

/* ---- Counters and timings: they never wait, so the GPU's are a few frames old ---------------- */

typedef struct myr_view_counters {
    uint64_t frame;      /* which measured frame these are of; 0: none has arrived */
    uint64_t tested;     /* instances in the cells that the CPU kept */
    uint64_t drawn;      /* even if layers hide all its parts; twice while it cross-fades */
    uint64_t drawn_late; /* of those, in the late phase */
    uint64_t triangles;
    uint64_t invalid; /* skipped, because a compute shader wrote NaN or infinity */
} myr_view_counters;

typedef struct myr_counters {
    uint64_t frame;          /* frames begun */
    size_t instances, cells; /* in this frame */
    size_t gpu_bytes;
    size_t uploaded_bytes, dispatches, multi_draws; /* since myr_frame_begin */
    uint64_t timed_frame;                           /* which frame the times are of; 0: none */
    double upload_ms, cull_ms, pyramid_ms, late_cull_ms, draw_ms; /* on the GPU */
} myr_counters;

myr_result myr_stats(myr_context *context, myr_counters *counters);
myr_result myr_view_stats(myr_context *context, myr_view view, myr_view_counters *counters);

#ifdef __cplusplus
}
#endif

#endif
