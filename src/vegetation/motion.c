/* Wind and trails. */
#include "vegetation/grass.h"

#include <cglm/util.h>

enum { BODY_WORDS = 8, TRAIL_STEP = 8 };

/* Phases are reduced in doubles, so the wind is as smooth after a week, or far from the origin. */
void myr_wind_describe(myr_grass *grass, const myr_grass_frame *frame, const double origin[3]) {
    static const double lengths[4] = {1, 0.37, 4.3, 6.1}, turns[4] = {0, 0.5, -0.6, 0.8},
                        speeds[4] = {1, 0.8, 1.5, 1.2};
    const myr_wind *wind = &frame->wind;
    const uint8_t *axes = myr_axes_of(grass->desc.rules.up);
    const double heading = atan2((double)wind->direction[1], (double)wind->direction[0]);
    myr_gpu_grass *out = &grass->uniforms.grass;
    for (int w = 0; w < 4; w++) {
        const double number =
            2 * GLM_PI / (lengths[w] * (wind->wavelength > 0 ? wind->wavelength : 12));
        const double u = number * cos(heading + turns[w]), v = number * sin(heading + turns[w]);
        const double rate = number * speeds[w] * (wind->speed > 0 ? wind->speed : 4),
                     start = u * origin[0] + v * origin[1];
        out->waves_u[w] = (float)u;
        out->waves_v[w] = (float)v;
        out->phases[w] = (float)fmod(start - rate * frame->time, 2 * GLM_PI);
        out->previous_phases[w] = (float)fmod(start - rate * frame->previous_time, 2 * GLM_PI);
    }
    out->wind[axes[0]] = (float)cos(heading) * wind->strength;
    out->wind[axes[1]] = (float)sin(heading) * wind->strength;
}

myr_result myr_trail_reserve(myr_grass *grass, uint32_t body_count) {
    const size_t words = ((size_t)body_count + 1) * BODY_WORDS;
    MYR_TRY(MYR_RESERVE(&grass->device->env, &grass->body_words, words));
    myr_host_state state;
    myr_state_save(grass->device, MYR_STATE_COPY, NULL, &state);
    const myr_result result = myr_buffer_reserve(
        grass->device, &grass->bodies, words * sizeof(float), MYR_DISCARD, "myriad bodies");
    myr_state_restore(grass->device, &state);
    return result;
}

static void mark(myr_grass *grass, const myr_grass_frame *frame,
                 const myr_gpu_trampling *trampling) {
    const uint8_t *axes = myr_axes_of(grass->desc.rules.up);
    float *words = grass->body_words.items;
    for (const myr_body *body = frame->bodies; body && body < frame->bodies + frame->body_count;
         body++, words += BODY_WORDS) {
        for (int k = 0; k < 3; k++) {
            const double corner = (double)trampling->first[k] * trampling->texel_size;
            words[k] = (float)(body->from[axes[k]] - corner);
            words[4 + k] = (float)(body->to[axes[k]] - corner);
        }
        words[3] = words[7] = body->radius;
    }
    myr_host_state state;
    myr_state_save(grass->device, MYR_STATE_PASSES, "myriad trample", &state);
    /* This leaves the buffer bound where the shader reads it. */
    myr_buffer_write(grass->device, &grass->bodies, 0, grass->body_words.items,
                     frame->body_count * sizeof(float[BODY_WORDS]));
    myr_run_image_pass(grass->device,
                       &(myr_bindings){grass->trample_program, trampling, sizeof *trampling,
                                       grass->desc.uniform_binding, .image = grass->trail.name,
                                       .image_type = MYR_TEXEL_VEC4},
                       MYR_TRAIL_SIZE, MYR_TRAIL_SIZE);
    myr_state_restore(grass->device, &state);
}

void myr_trail_follow_bodies(myr_grass *grass, const myr_grass_frame *frame, const double origin[3],
                             const float eye[2]) {
    myr_gpu_grass *out = &grass->uniforms.grass;
    grass->epoch = grass->has_trail ? grass->epoch : frame->time;
    myr_gpu_trampling trampling = {
        .body_count = frame->body_count,
        .texel_size = 2 * grass->desc.trail_distance / MYR_TRAIL_SIZE,
        .time = (float)(frame->time - grass->epoch),
        .recovery = grass->desc.recovery,
    };
    bool moved = !grass->has_trail;
    for (int k = 0; k < 2; k++) {
        const double middle =
            fmin(fmax(round((double)eye[k] / trampling.texel_size / TRAIL_STEP) * TRAIL_STEP, -1e9),
                 1e9);
        trampling.first[k] = out->trail_first[k] = (int32_t)middle - MYR_TRAIL_SIZE / 2;
        trampling.last_first[k] =
            grass->has_trail ? grass->trail_first[k] : trampling.first[k] + MYR_TRAIL_SIZE;
        moved |= trampling.first[k] != grass->trail_first[k];
        grass->trail_first[k] = trampling.first[k];
        out->trail_origin[k] = (float)(origin[k] / trampling.texel_size - trampling.first[k]);
    }
    if (moved || frame->body_count > 0)
        mark(grass, frame, &trampling);
    grass->has_trail = true;
    out->trail_origin[2] = (float)origin[2];
    out->trail_scale = 1 / trampling.texel_size;
    out->time = trampling.time;
    out->previous_time = (float)(frame->previous_time - grass->epoch);
}
