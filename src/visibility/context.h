/* The context: a scene, the views of it, and the waves of GPU work that cull them. */
#ifndef MYR_VISIBILITY_CONTEXT_H
#define MYR_VISIBILITY_CONTEXT_H

#include "gpu/meter.h"
#include "scene/scene.h"
#include "visibility/lens.h"

typedef MYR_LIST(uint16_t) myr_page_list;

/* What one pair of dispatches culls: pages of one block, for up to MYR_PASS_VIEWS views. */
typedef struct myr_wave {
    uint32_t block;
    bool attributes;
    bool one_camera; /* in its call: which of several see anything changes too often to compile for
                      */
    struct myr_view_data *occluder; /* the one view whose history is bound */
    myr_gpu_view views[MYR_PASS_VIEWS];
    uint32_t view_count;
    MYR_LIST(myr_gpu_segment) segments;
    MYR_LIST(uint32_t) orders, jobs;
    myr_page_list pages;
    uint32_t entries, draws;
    uint32_t flags; /* of any of its segments */

    /* While it is being planned. */
    const struct myr_view_data *last_view;
    uint32_t first_segment;       /* of that view */
    uint32_t open_set;            /* whose segment is open, or 0 */
    uint32_t first_page;          /* of that segment */
    myr_page_list wholes, strips; /* of that segment; they follow its tested pages */
    size_t most_jobs;
    /* It has room, in memory too, for this many more cells of that view's, each in a new segment
     * of up to so many parts. */
    uint32_t allowance, allowed_parts;

    myr_gpu_pass pass;
    myr_buffer plan, results;
    uint64_t used_in; /* frame */
} myr_wave;

/* A view's jobs in one wave. */
typedef struct myr_share {
    myr_wave *wave;
    uint32_t first_job, job_count;
} myr_share;

/* Draws that lie together and can go in one call. */
typedef struct myr_run {
    myr_wave *wave;
    myr_source *source;
    uint32_t material, first_draw, draw_count;
    uint32_t least_custom, most_custom; /* custom sizes among its sets */
    bool mirrored, fading;
    /* A view's runs are also a hash table, by material modulo their count. */
    uint32_t first_in_bucket, next_in_bucket;
} myr_run;

typedef struct myr_view_data {
    char label[64];
    uint32_t index;
    myr_delivery delivery;
    uint64_t created_in, culled_in, seen_in; /* frames; a failed cull has seen but not culled */
    uint64_t call;                           /* the last myr_cull that named it */
    uint32_t place_in_call;
    myr_camera camera; /* its pointers are stale */
    myr_lens lens;
    myr_trail trail, last_trail;
    bool has_last_trail, late_done;
    MYR_LIST(myr_share) shares;
    MYR_LIST(myr_run) runs;
    MYR_LIST(myr_buffer) history; /* by block */
    myr_buffer pyramid;
} myr_view_data;

typedef struct myr_sort_bin {
    uint32_t draws[MYR_MAX_LODS], least_custom, most_custom;
} myr_sort_bin;

struct myr_context {
    myr_scene scene;
    myr_pool views;
    myr_meter meter;
    float lod_bias;
    uint64_t calls;
    MYR_LIST(myr_wave *) waves;
    size_t waves_used;               /* in this frame */
    MYR_LIST(myr_wave *) open_waves; /* by block */
    MYR_LIST(myr_sort_bin) sort_bins;
    MYR_LIST(uint32_t) plan_words;
};

myr_result myr_find_view(myr_context *context, myr_view handle, myr_view_data **view);

/* The same, for a view that has results in this frame. */
myr_result myr_find_culled_view(myr_context *context, myr_view handle, myr_view_data **view);

#endif
