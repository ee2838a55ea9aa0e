#include "vegetation/map.h"

#include "scene/scene.h"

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

static inline float load(const myr_map *map, size_t index, uint32_t channel) {
    switch (map->type) {
    case MYR_TEXEL_FLOAT:
        return ((const float *)map->texels)[index];
    case MYR_TEXEL_UINT16:
        return (float)((const uint16_t *)map->texels)[index] * (1.0f / UINT16_MAX);
    default:
        return (float)((const uint8_t *)map
                           ->texels)[map->type == MYR_TEXEL_RGBA8 ? 4 * index + channel : index] *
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

float myr_map_read(const myr_map_reader *reader, const float at[2], uint32_t channel,
                   float slopes[2]) {
    const myr_map *map = reader->map;
    size_t low[2], high[2];
    float blend[2], scales[2];
    for (int k = 0; k < 2; k++) {
        const int32_t size = (int32_t)size_along(map, k);
        const float raw = (at[k] - map->area.min[k]) * reader->scales[k];
        float texel = map->repeats ? raw - floorf(raw / (float)size) * (float)size : raw;
        texel = MYR_MIN(MYR_MAX(texel, 0), (float)(size - !map->repeats));
        const int32_t first = MYR_MIN((int32_t)texel, size - 1 - !map->repeats);
        low[k] = (size_t)first;
        high[k] = first + 1 == size ? 0 : low[k] + 1;
        blend[k] = texel - (float)first;
        scales[k] = map->repeats || texel == raw ? reader->scales[k] : 0;
    }
    const float a = load(map, low[1] * map->width + low[0], channel),
                b = load(map, low[1] * map->width + high[0], channel);
    const float c = load(map, high[1] * map->width + low[0], channel),
                d = load(map, high[1] * map->width + high[0], channel);
    const float below = a + (b - a) * blend[0], above = c + (d - c) * blend[0];
    if (slopes) {
        slopes[0] = (b - a + (d - c - b + a) * blend[1]) * scales[0];
        slopes[1] = (above - below) * scales[1];
    }
    return below + (above - below) * blend[1];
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
                const float old = load(map, index, c);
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
