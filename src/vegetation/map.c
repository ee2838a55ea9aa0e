#include "vegetation/map.h"

#include "scene/scene.h"

#include <cglm/util.h>

myr_result myr_rect_check(myr_env *env, myr_rect rect) {
    MYR_TRY(myr_check_floats(env, "a rectangle's min", rect.min, 2));
    for (int k = 0; k < 2; k++)
        MYR_TRY(
            myr_check_value(env, "a rectangle's max", rect.max[k], rect.min[k], MYR_MAX_MAGNITUDE));
    return MYR_OK;
}

myr_result myr_map_check(myr_env *env, const char *name, const myr_map *map) {
    if (!myr_map_present(map))
        return MYR_OK;
    MYR_TRY(myr_rect_check(env, map->area));
    if (map->width > MYR_MAX_MAP_SIZE || map->height > MYR_MAX_MAP_SIZE)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "Keep `%s` within %u texels a side.", name,
                        MYR_MAX_MAP_SIZE);
    if (map->width < 2 || map->height < 2 || (unsigned)map->type > MYR_TEXEL_RGBA8 ||
        map->area.max[0] - map->area.min[0] < 1e-6f || map->area.max[1] - map->area.min[1] < 1e-6f)
        return MYR_FAIL(env, MYR_ERROR_RANGE,
                        "`%s` needs 2x2 texels or more, a myr_texel type and an `area`.", name);
    return MYR_OK;
}

static uint32_t size_along(const myr_map *map, int axis) {
    return axis ? map->height : map->width;
}

/* A repeating map's first texel comes again on its greatest edge, in place of its last. */
myr_map_reader myr_map_reader_make(const myr_map *map) {
    myr_map_reader reader = {myr_map_present(map) ? map : NULL};
    for (int k = 0; reader.map && k < 2; k++)
        reader.scales[k] =
            (float)(size_along(map, k) - !map->repeats) / (map->area.max[k] - map->area.min[k]);
    return reader;
}

static inline float load(myr_texel type, const void *texels, size_t index, uint32_t channel) {
    switch (type) {
    case MYR_TEXEL_FLOAT:
        return ((const float *)texels)[index];
    case MYR_TEXEL_UINT16:
        return (float)((const uint16_t *)texels)[index] * (1.0f / UINT16_MAX);
    default:
        return (float)((
                   const uint8_t *)texels)[type == MYR_TEXEL_RGBA8 ? 4 * index + channel : index] *
               (1.0f / UINT8_MAX);
    }
}

static void store(const myr_map *map, size_t index, uint32_t channel, float value) {
    const float unit = MYR_MIN(MYR_MAX(value, 0), 1);
    if (map->type == MYR_TEXEL_FLOAT)
        ((float *)map->texels)[index] = value;
    else if (map->type == MYR_TEXEL_UINT16)
        ((uint16_t *)map->texels)[index] = (uint16_t)lrintf(unit * UINT16_MAX);
    else
        ((uint8_t *)map->texels)[map->type == MYR_TEXEL_RGBA8 ? 4 * index + channel : index] =
            (uint8_t)lrintf(unit * UINT8_MAX);
}

/* Where places fall along one axis: between two texels, or beyond the edge, where `scales` is 0. */
typedef struct footing {
    int32_t low[MYR_RUN], high[MYR_RUN];
    myr_run_floats blends, scales;
} footing;

static void find_footing(const myr_map_reader *reader, int axis, size_t count,
                         const float *restrict places, footing *restrict found) {
    const myr_map *map = reader->map;
    const int32_t size = (int32_t)size_along(map, axis), spans = size - !map->repeats;
    const float least = map->area.min[axis], scale = reader->scales[axis];
    myr_run_floats raws, texels;
    for (size_t i = 0; i < count; i++)
        raws[i] = (places[i] - least) * scale;
    for (size_t i = 0; map->repeats && i < count; i++) {
        const float wrapped = raws[i] - floorf(raws[i] / (float)size) * (float)size;
        raws[i] = glm_clamp(wrapped, 0, (float)size);
    }
    for (size_t i = 0; i < count; i++)
        texels[i] = MYR_MIN(MYR_MAX(raws[i], 0), (float)spans);
    for (size_t i = 0; i < count; i++) {
        const int32_t low = found->low[i] = MYR_MIN((int32_t)texels[i], spans - 1);
        found->high[i] = low + 1 == size ? 0 : low + 1;
        found->blends[i] = texels[i] - (float)low;
        found->scales[i] = texels[i] == raws[i] ? scale : 0;
    }
}

static MYR_INLINE void load_corners(const myr_map *map, myr_texel type, uint32_t channel,
                                    size_t count, const footing along[2],
                                    myr_run_floats *restrict corners) {
    for (size_t i = 0; i < count; i++)
        for (int c = 0; c < 4; c++)
            corners[c][i] = load(type, map->texels,
                                 (size_t)(c / 2 ? along[1].high : along[1].low)[i] * map->width +
                                     (size_t)(c % 2 ? along[0].high : along[0].low)[i],
                                 channel);
}

void myr_map_read(const myr_map_reader *reader, uint32_t channel, size_t count, const float *us,
                  const float *vs, float *restrict values, myr_run_floats *restrict slopes) {
    const myr_map *map = reader->map;
    footing along[2];
    myr_run_floats corners[4], unwanted[2];
    find_footing(reader, 0, count, us, &along[0]);
    find_footing(reader, 1, count, vs, &along[1]);
    if (map->type == MYR_TEXEL_FLOAT)
        load_corners(map, MYR_TEXEL_FLOAT, channel, count, along, corners);
    else
        load_corners(map, map->type, channel, count, along, corners);
    slopes = slopes ? slopes : unwanted;
    for (size_t i = 0; i < count; i++) {
        const float a = corners[0][i], b = corners[1][i], c = corners[2][i], d = corners[3][i];
        const float below = a + (b - a) * along[0].blends[i],
                    above = c + (d - c) * along[0].blends[i];
        slopes[0][i] = (b - a + (d - c - b + a) * along[1].blends[i]) * along[0].scales[i];
        slopes[1][i] = (above - below) * along[1].scales[i];
        values[i] = below + (above - below) * along[1].blends[i];
    }
}

myr_span2 myr_map_span(const myr_map *map, myr_rect region) {
    const myr_map_reader reader = myr_map_reader_make(map);
    myr_span2 span;
    for (int k = 0; k < 2; k++) {
        const float last = (float)size_along(map, k) - 1;
        span.first[k] = (int32_t)fminf(
            fmaxf(floorf((region.min[k] - map->area.min[k]) * reader.scales[k]), 0), last);
        span.last[k] = (int32_t)fminf(
            fmaxf(ceilf((region.max[k] - map->area.min[k]) * reader.scales[k]), 0), last);
    }
    return span;
}

myr_gpu_map myr_map_describe(const myr_map *map, const double origin[2]) {
    const myr_map_reader reader = myr_map_reader_make(map);
    float scales[2] = {0}, offsets[2] = {0};
    for (int k = 0; reader.map && k < 2; k++) {
        const double offset =
            ((origin[k] - map->area.min[k]) * reader.scales[k] + 0.5) / size_along(map, k);
        scales[k] = reader.scales[k] / (float)size_along(map, k);
        offsets[k] = (float)(map->repeats ? offset - floor(offset) : offset);
    }
    return (myr_gpu_map){scales[0], scales[1], offsets[0], offsets[1]};
}

static void brush_array(const myr_map *map, const myr_gpu_brush *brush) {
    for (int32_t y = brush->first[1]; y <= brush->last[1]; y++) {
        for (int32_t x = brush->first[0]; x <= brush->last[0]; x++) {
            const float u = ((float)x - brush->center_x) * brush->per_x,
                        v = ((float)y - brush->center_y) * brush->per_y;
            const float inside = 1 - u * u - v * v;
            const size_t index = (size_t)y * map->width + (size_t)x;
            for (uint32_t c = 0; inside > 0 && c < (map->type == MYR_TEXEL_RGBA8 ? 4u : 1u); c++) {
                const float old = load(map->type, map->texels, index, c);
                store(map, index, c,
                      old + (brush->value[c] - old) * brush->strength * inside * inside);
            }
        }
    }
}

static myr_result brush_texture(myr_device *device, const myr_map *map,
                                const myr_gpu_brush *brush) {
    MYR_TRY(myr_texture_check(device, map, true));
    MYR_TRY(myr_device_compile(device, 1u << MYR_PROGRAM_BRUSH));
    MYR_TRY(myr_bindings_prepare(device));
    myr_run_image_pass(device,
                       &(myr_bindings){device->programs[MYR_PROGRAM_BRUSH], brush, sizeof *brush,
                                       .unit_count = 1, .units = {{map->texture}},
                                       .image = map->texture, .image_type = map->type},
                       (uint32_t)(brush->last[0] - brush->first[0] + 1),
                       (uint32_t)(brush->last[1] - brush->first[1] + 1));
    return MYR_OK;
}

/* Readings blend with the next texel, and beyond a clamped edge they all are the edge's. */
static myr_rect ground_of(const myr_map *map, myr_span2 span) {
    const myr_map_reader reader = myr_map_reader_make(map);
    myr_rect rect;
    for (int k = 0; k < 2; k++) {
        const bool to_end = span.last[k] + 1 == (int32_t)size_along(map, k);
        rect.min[k] = map->repeats || span.first[k] == 0
                          ? -MYR_MAX_MAGNITUDE
                          : map->area.min[k] + (float)(span.first[k] - 1) / reader.scales[k];
        rect.max[k] = map->repeats || to_end
                          ? MYR_MAX_MAGNITUDE
                          : map->area.min[k] + (float)(span.last[k] + 1) / reader.scales[k];
    }
    return rect;
}

myr_result myr_map_brush(myr_context *context, const myr_map *map, const myr_brush *brush,
                         myr_rect *changed) {
    myr_env alone = myr_env_make(NULL),
            *env = context ? &myr_scene_of(context)->device.env : &alone;
    MYR_REQUIRE(env, map);
    MYR_REQUIRE(env, brush);
    MYR_REQUIRE(env, changed);
    if (!map->texels && !(map->texture && context))
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "Give the map `texels`, or a `texture` and a context.");
    MYR_TRY(myr_map_check(env, "map", map));
    MYR_TRY(myr_check_floats(env, "center", brush->center, 2));
    MYR_TRY(myr_check_floats(env, "value", brush->value, 4));
    MYR_TRY(myr_check_value(env, "radius", brush->radius, 1e-6, MYR_MAX_MAGNITUDE));
    MYR_TRY(myr_check_value(env, "strength", brush->strength, 0, 1));
    const float *center = brush->center, radius = brush->radius;
    const myr_map_reader reader = myr_map_reader_make(map);
    const myr_span2 span = myr_map_span(map, (myr_rect){{center[0] - radius, center[1] - radius},
                                                        {center[0] + radius, center[1] + radius}});
    const float *scales = reader.scales;
    const myr_gpu_brush stroke = {
        .value = {brush->value[0], brush->value[1], brush->value[2], brush->value[3]},
        .first = {span.first[0], span.first[1]},
        .last = {span.last[0], span.last[1]},
        .strength = brush->strength,
        .center_x = (center[0] - map->area.min[0]) * scales[0],
        .center_y = (center[1] - map->area.min[1]) * scales[1],
        .per_x = 1 / (scales[0] * radius),
        .per_y = 1 / (scales[1] * radius),
    };
    if (map->texture && context)
        MYR_TRY(brush_texture(&myr_scene_of(context)->device, map, &stroke));
    if (map->texels)
        brush_array(map, &stroke);
    *changed = ground_of(map, span);
    return MYR_OK;
}

myr_result myr_map_download(myr_context *context, const myr_map *map) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_device *device = &myr_scene_of(context)->device;
    MYR_REQUIRE(&device->env, map);
    MYR_REQUIRE(&device->env, map->texels);
    MYR_TRY(myr_map_check(&device->env, "map", map));
    MYR_TRY(myr_texture_check(device, map, false));
    myr_texture_read(device, map);
    return MYR_OK;
}
