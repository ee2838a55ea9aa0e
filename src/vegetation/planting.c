#include "vegetation/planting.h"

#include "space/unit.h"

static float noise_at(const myr_gpu_sowing *rules, const float at[2]) {
    uint32_t cell[2];
    float blend[2], rows[2];
    for (int k = 0; k < 2; k++) {
        const float scaled = at[k] * rules->noise_scale, whole = floorf(scaled);
        cell[k] = (uint32_t)(int64_t)whole;
        blend[k] = glm_smooth(scaled - whole);
    }
    for (uint32_t y = 0; y < 2; y++) {
        const uint32_t row = myr_hash(cell[1] + y + rules->noise_seed);
        rows[y] = glm_lerp(myr_unit_of(myr_hash(cell[0] + row) >> 16),
                           myr_unit_of(myr_hash(cell[0] + 1 + row) >> 16), blend[0]);
    }
    return glm_lerp(rows[0], rows[1], blend[1]);
}

static void read_run(const myr_map_reader *reader, uint32_t channel, const myr_candidates *run,
                     float *values) {
    myr_map_read(reader, channel, run->count, run->places[0], run->places[1], values, NULL);
}

void myr_sift_run(myr_scatterer *self) {
    myr_candidates *run = &self->run;
    myr_run_floats densities;
    if (self->densities.map)
        read_run(&self->densities, 0, run, densities);
    size_t kept = 0;
    for (size_t i = 0; i < run->count; i++) {
        const float at[2] = {run->places[0][i], run->places[1][i]};
        const bool wanted = myr_rect_holds(self->region, at[0], at[1]) &&
                            (!self->densities.map || myr_unit_of(run->randoms[i]) < densities[i]) &&
                            (self->rules.noise_scale == 0 ||
                             noise_at(&self->rules, at) >= self->rules.noise_threshold);
        for (int k = 0; kept < i && k < 3; k++) {
            run->places[k][kept] = run->places[k][i];
            run->normals[k][kept] = run->normals[k][i];
        }
        run->randoms[kept] = run->randoms[i];
        kept += wanted;
    }
    run->count = kept;
}

/* What a run's points look like. */
typedef struct looks {
    myr_run_floats sizes, turns;
    uint32_t colors[4][MYR_RUN];
} looks;

static void choose_looks(const myr_scatterer *restrict self, looks *restrict chosen) {
    const myr_gpu_sowing *rules = &self->rules;
    const myr_candidates *run = &self->run;
    myr_run_floats blends, read, channels;
    uint32_t more[MYR_RUN];
    for (size_t i = 0; i < run->count; i++)
        more[i] = myr_hash(run->randoms[i]);
    for (size_t i = 0; i < run->count; i++) {
        chosen->sizes[i] = 1 + rules->size_variation * (2 * myr_unit_of(run->randoms[i] >> 16) - 1);
        chosen->turns[i] = rules->turn * myr_unit_of(more[i]);
        blends[i] = myr_unit_of(more[i] >> 16);
    }
    if (self->sizes.map) {
        read_run(&self->sizes, 0, run, read);
        for (size_t i = 0; i < run->count; i++)
            chosen->sizes[i] *= read[i];
    }
    for (uint32_t c = 0; c < 4; c++) {
        for (size_t i = 0; i < run->count; i++)
            channels[i] = glm_lerp(rules->colors[0][c], rules->colors[1][c], blends[i]);
        if (self->colors.map) {
            read_run(&self->colors, c, run, read);
            for (size_t i = 0; i < run->count; i++)
                channels[i] *= glm_clamp_zo(read[i]);
        }
        for (size_t i = 0; i < run->count; i++)
            chosen->colors[c][i] = (uint32_t)(int32_t)(channels[i] * 255.999f);
    }
}

static void stand(const myr_scatterer *self, size_t i, float direction[3]) {
    const float align = self->rules.align;
    const myr_candidates *run = &self->run;
    vec3 leaning = {0, 0, 1};
    if (align > 0) {
        glm_vec3_lerp(leaning, (vec3){run->normals[0][i], run->normals[1][i], run->normals[2][i]},
                      align, leaning);
        if (glm_vec3_norm2(leaning) < 1e-12f)
            leaning[2] = 1;
        myr_normalize3(leaning);
    }
    for (int k = 0; k < 3; k++)
        direction[self->axes[k]] = leaning[k];
}

myr_result myr_plant_run(myr_scatterer *self) {
    const myr_gpu_sowing *rules = &self->rules;
    myr_candidates *run = &self->run;
    looks chosen;
    MYR_TRY(MYR_RESERVE_MORE(self->env, &self->points, run->count));
    choose_looks(self, &chosen);
    for (size_t i = 0; i < run->count; i++) {
        const float height = run->places[2][i], level = run->normals[2][i];
        if (!isfinite(height + run->normals[0][i] + run->normals[1][i]))
            return MYR_FAIL(self->env, MYR_ERROR_NOT_FINITE,
                            "The height near (%g, %g) is not finite.", (double)run->places[0][i],
                            (double)run->places[1][i]);
        if (level < rules->least_level || level > rules->most_level ||
            height < rules->least_height || height > rules->most_height ||
            !(chosen.sizes[i] * rules->height > 1e-4f))
            continue;
        /* In place: a copy of a struct that was just filled in pieces stalls the CPU. */
        myr_point *point = &MYR_PUSH(&self->points);
        point->width = chosen.sizes[i] * self->width;
        point->height = chosen.sizes[i] * rules->height;
        point->turn = chosen.turns[i];
        for (int k = 0; k < 3; k++)
            point->position[self->axes[k]] = run->places[k][i];
        stand(self, i, point->normal);
        for (int c = 0; c < 4; c++)
            point->color[c] = (uint8_t)chosen.colors[c][i];
    }
    run->count = 0;
    return MYR_OK;
}
