/* Constants and structures that C and GLSL share. Members are ordered so that C's layout, std430
 * and std140 agree. */
#ifndef MYR_LAYOUT_H
#define MYR_LAYOUT_H

#ifdef MYR_GLSL
#define myr_u32 uint
#define myr_ivec3 ivec3
#define myr_vec3 vec3
#define myr_vec4 vec4
#define myr_mat3 mat3
#define myr_mat4 mat4
#define MYR_STRUCT(name) struct name
#else
#include <stdint.h>
typedef uint32_t myr_u32;
typedef int32_t myr_ivec3[3];
typedef float myr_vec3[3];
typedef float myr_vec4[4];
typedef float myr_mat3[3][4];
typedef float myr_mat4[4][4];
#define MYR_STRUCT(name)                                                                           \
    typedef struct name name;                                                                      \
    struct name
#endif

/* A slot is a page's number and a place in it. A visible list entry is a slot and a fade. */
#define MYR_PAGE_BITS 8u
#define MYR_PAGE_SIZE 256u
#define MYR_CELL_PAGES 24u
#define MYR_SLOT_BITS 24u
#define MYR_FADE_STEPS 127.0
#define MYR_FADE_OUT 128u

/* In the order of myr_format. */
#define MYR_FULL 0u
#define MYR_COMPACT 1u
#define MYR_AFFINE 2u
#define MYR_PLAIN 3u
#define MYR_FORMAT_MASK 3u

/* Packing; docs/architecture.md draws the records. */
#define MYR_HIDDEN 0x80000000u   /* in the tag */
#define MYR_PRECISE 0x40000000u  /* full or affine: the position has a low part */
#define MYR_INVALID 0x40000000u  /* plain: a compute shader broke it */
#define MYR_MIRRORED 0x20000000u /* plain; the bits below hold the stretch */
#define MYR_ID_MASK 0x3fffffffu
#define MYR_STRETCH_SHIFT 2u
#define MYR_LOW_UNIT 1.8189894035458565e-12 /* 2^-39 of the high part of a position */
#define MYR_WINDOW_BITS 8u                  /* a compact cell's origin lies on this many steps */
#define MYR_COMPACT_TURN 722.6631           /* 511 / sqrt(1/2) */
#define MYR_COMPACT_EXPONENT 111u           /* so that 5 bits span 2^-15 to 2^16 */
#define MYR_PREVIOUS_ROWS 4u

/* A set's flags, above its format. Its segments add to them, and their draws add more. */
#define MYR_SET_PARENT 4u
#define MYR_SET_PREVIOUS 8u
#define MYR_SET_MIRRORS 16u /* mirrored instances have bins of their own */
#define MYR_SET_FADES 32u   /* and so have cross-fading ones */
#define MYR_SET_LOD_BY_ERROR 64u
#define MYR_SET_THIN_BY_ID 128u
#define MYR_SET_THINS 256u
#define MYR_SET_LODS 512u
#define MYR_SEGMENT_OCCLUSION 1024u
#define MYR_SET_ELABORATE (MYR_SET_FADES | MYR_SET_THINS | MYR_SET_LODS | MYR_SEGMENT_OCCLUSION)
#define MYR_DRAW_MIRRORED 2048u /* a set has it if its parent mirrors */
#define MYR_DRAW_LOD_SHIFT 12u
#define MYR_DRAW_SET_SHIFT 16u

/* A job is a work group's share of a segment: pages to test, or pages that are visible whole. Its
 * word has its segment, these flags, and its start in the page numbers. It ends where the next
 * starts. */
#define MYR_JOB_SEGMENT_SHIFT 18u
#define MYR_JOB_STRIPS 0x20000u /* each number stands for a new cell's pages, in a row */
#define MYR_JOB_WHOLE 0x10000u
#define MYR_STRIP_BITS 4u
#define MYR_STRIP_PAGES (1u << MYR_STRIP_BITS)
#define MYR_TESTED_PAGES 4u /* at most */
#define MYR_WHOLE_PAGES 32u
#define MYR_BINS 64u
#define MYR_SUM_RADIX 16u
#define MYR_JOBS_PER_SUM_ROW 8u /* the fewest, over all levels of the sums */
#define MYR_SCRATCH_WORDS 276u  /* a Work in job.glsl */
#define MYR_HISTORY_WORDS 8u    /* a page's bit for each instance */

#define MYR_THINNING_BAND 0.25 /* ranks this much above the kept share are fading out */

#define MYR_PLANES 12u
#define MYR_LOD_OCTAVES 20u
#define MYR_LOD_FIRST_OCTAVE (-4)
#define MYR_PASS_VIEWS 16u
#define MYR_PYRAMID_LEVELS 6u
#define MYR_PYRAMID_TILE 64u /* pixels that one work group reduces to one texel */

/* A bound on float rounding on the way to the rasteriser, relative to the sizes of the terms: two
 * four-term dot products, each off by at most 4 * 2^-24. */
#define MYR_ROUNDING 5.0e-7

/* A view's counters. */
#define MYR_TALLY_DRAWN 0u
#define MYR_TALLY_LATE (MYR_TALLY_DRAWN + 1u)
#define MYR_TALLY_TRIANGLES 2u /* and its carry */
#define MYR_TALLY_INVALID 4u
#define MYR_TALLY_WORDS 5u

/* Storage bindings of the library's own passes. The last four each serve one pass. */
#define MYR_BIND_RECORDS 0
#define MYR_BIND_PAGES 1
#define MYR_BIND_SETS 2
#define MYR_BIND_PLAN 3
#define MYR_BIND_SCRATCH 4
#define MYR_BIND_TALLY 5
#define MYR_BIND_HISTORY 6
#define MYR_BIND_PYRAMID 7
#define MYR_BIND_PARTS 6
#define MYR_BIND_RESULTS 7
#define MYR_BINDINGS 8

#define MYR_ANCHOR_LANES 64u

#define MYR_PATCH_WORDS 2u /* the target; the source above the count */
#define MYR_PATCH_COUNT_BITS 10u
#define MYR_PATCH_MOST 512u /* words for one work group */

MYR_STRUCT(myr_gpu_page) {
    myr_u32 places;    /* the 16-byte row where that column starts */
    myr_u32 count;     /* plain: in the first page, and for the whole set */
    float stretch;     /* the most that any instance lengthens a vector */
    myr_u32 irregular; /* it may hold hidden or mirrored instances */
    myr_ivec3 window;  /* compact: the cell's origin; plain: x counts the set's earlier pages */
    myr_u32 details;   /* a row, as `places` is */
    myr_vec3 least;    /* of the positions */
    myr_u32 custom;    /* the first index in the buffer seen as an array of the custom struct */
    myr_vec3 most;
    myr_u32 previous;
};

/* A stored position p is at basis * (p - anchor) from the frame's origin. */
MYR_STRUCT(myr_gpu_space) {
    myr_mat3 basis;
    myr_vec3 anchor_high;
    float stretch;
    myr_vec3 anchor_low;
    myr_u32 frame; /* in which it was uploaded */
};

/* Record 0 holds the spaces of sets that have no parent, and the origin at the end of its
 * `to_anchor`. */
MYR_STRUCT(myr_gpu_set) {
    myr_gpu_space space, previous_space;
    float reach; /* from the pivot, with the model's margin and the most growth */
    float margin, draw_distance;
    myr_u32 flags;
    myr_vec3 center;
    float radius;
    myr_vec3 half_size;
    float step;
    myr_vec3 growth;
    float thin_start, thin_falloff, thin_least;
    float lod_reach; /* without margin and growth */
    float lod_radius, cross_fade;
    myr_u32 lod_count, number;
    myr_u32 first_part;
    myr_u32 first_page, capacity; /* of a GPU-written set */
    myr_u32 draw_distances;       /* 1 if it has one, or 0 */
    float padding;
    float lod_thresholds[8];
    myr_u32 to_anchor[24]; /* a parent's inverse basis and its translation, as doubles */
};

/* One sub-mesh at one LOD. The GPU makes it a draw for each class of survivors, or two if it is
 * packed. */
MYR_STRUCT(myr_gpu_part) {
    myr_u32 index_count, first_index, base_vertex, vertex_offset;
    myr_u32 packing; /* the copies << 16 | the vertices in each << 8 */
    myr_u32 number;
    myr_u32 lod, resident_lod; /* as the host counts; and without the missing ones */
};

/* What every instance needs comes first, to share cache lines. */
MYR_STRUCT(myr_gpu_view) {
    myr_vec3 eye;
    myr_u32 plane_count;
    myr_vec3 lod_eye;
    float by_distance;    /* 1: buckets go by the logarithm of the squared distance; or 0 */
    myr_vec4 to_depth;    /* what they go by if `by_distance` is 0, from 0 to 1; or all zeros */
    myr_vec4 most_slacks; /* rounding, for each unit from the origin: planes 0 to 3; 4; 5 */
    myr_vec4 planes[MYR_PLANES];
    myr_u32 kept_flags, added_flags; /* from a set's flags to its segment's */
    float lod_scale;                 /* on switch distances */
    float error_scale;               /* from an error to the distance at which it is allowed */
    float least_size;                /* the radius that is dropped at distance 1 */
    myr_u32 tally;                   /* where the view's counters are; ~0 if they are not wanted */
    float guard;                     /* pixels */
    float far_depth;
    float lod_by_distance; /* 0 if the LOD view is parallel, or 1 */
    float padding, more_padding;
    float lag_scale;             /* keeps the error bound although the LOD eyes trail */
    myr_vec4 slacks[MYR_PLANES]; /* the planes' rounding, by axis */
    myr_mat4 to_pixels; /* to x, y in the viewport and a depth that grows with distance, times w */
    myr_vec4 lod_eyes[MYR_LOD_OCTAVES];
};

/* The rest travel as plain words: see MYR_LOAD in pass.glsl. */
#define MYR_FIELD(name) myr_u32 name;

/* The pages of one set that one view takes from one block. Each of its ranges ends where the next
 * segment's starts, and one more segment follows the last. Buckets sort squared distances between
 * two powers of two, which are given as a float's exponents. An order is where to write the draws
 * for one part and class of survivors, or ~0. */
#define MYR_SEGMENT_FIELDS(FIELD)                                                                  \
    FIELD(view_and_set)  /* 16 bits each */                                                        \
    FIELD(range_and_job) /* the farthest and nearest exponents, 8 bits each; the first job */      \
    FIELD(list)                                                                                    \
    FIELD(first_order)
#define MYR_SEGMENT_WORDS 4u

MYR_STRUCT(myr_gpu_segment){MYR_SEGMENT_FIELDS(MYR_FIELD)};

/* A pass's uniforms. Most are word offsets: into the plan, the tally and the results. */
#define MYR_PASS_FIELDS(FIELD)                                                                     \
    FIELD(segments)                                                                                \
    FIELD(orders)                                                                                  \
    FIELD(jobs)                                                                                    \
    FIELD(pages) /* 16 bits each */                                                                \
    FIELD(first_job)                                                                               \
    FIELD(counts)                                                                                  \
    FIELD(sums)                                                                                    \
    FIELD(stale_sums)                                                                              \
    FIELD(stale_count)                                                                             \
    FIELD(draws)                                                                                   \
    FIELD(lists)                                                                                   \
    FIELD(late)                                                                                    \
    FIELD(first_patch)                                                                             \
    FIELD(copied_words)                                                                            \
    FIELD(set_count)                                                                               \
    FIELD(x) FIELD(y) FIELD(width) FIELD(height) FIELD(samples) FIELD(reversed) FIELD(depth_step)
#define MYR_PASS_WORDS 22u

MYR_STRUCT(myr_gpu_pass){MYR_PASS_FIELDS(MYR_FIELD)};

/* A draw is an indirect command, and then what the vertex shader needs. Its attribute has where the
 * list starts; the packing, and below it the base vertex's low byte; the set, LOD and flags; and
 * where the draw itself is. */
#define MYR_DRAW_WORDS 16u
#define MYR_DRAW_EYE 5u
#define MYR_DRAW_ATTRIBUTE 8u
#define MYR_DRAW_VERTEX_OFFSET 12u /* from gl_VertexID to the model's own numbering */
#define MYR_DRAW_PART_NUMBER 13u

/* An instance in attribute mode: a mat4 and a colour. */
#define MYR_EXPANDED_WORDS 17u

#endif
