/* The public functions on grass. */
#include "vegetation/grass.h"

#include "myr_grass_shaders.h"
#include "scene/scene.h"
#include "space/unit.h"

#include <stdio.h>

_Static_assert(MYR_BLADES == MYR_GRASS_BLADES && MYR_CROSSES == MYR_GRASS_CROSSES &&
                   MYR_BILLBOARDS == MYR_GRASS_BILLBOARDS,
               "grass/layout.h numbers the kinds as myr_grass_kind does");

const myr_map *myr_grass_map(const myr_grass *grass, int which) {
    const myr_grass_desc *desc = &grass->desc;
    return (const myr_map *[]){&desc->ground_colors, &desc->heights, &desc->rules.density_map,
                               &desc->rules.size_map}[which];
}

myr_unit myr_grass_unit(const myr_grass *grass, int which) {
    const myr_map *map = myr_grass_map(grass, which);
    return (myr_unit){map->texture ? map->texture : grass->maps[which].name,
                      map->repeats ? MYR_REPEATED : MYR_CLAMPED};
}

static myr_result settle(myr_grass *grass) {
    myr_env *env = &grass->device->env;
    myr_grass_desc *desc = &grass->desc;
#define SETTLE(field, usual, least, most)                                                          \
    desc->field = desc->field != 0 ? desc->field : (usual);                                        \
    MYR_TRY(myr_check_value(env, #field, desc->field, least, most))
    SETTLE(kind, MYR_GRASS_BLADES, MYR_GRASS_BLADES, MYR_GRASS_BILLBOARDS);
    SETTLE(blades, 4, 1, 16);
    SETTLE(segments, 4, 1, 16);
    SETTLE(distance, 150, 1e-3, 1e6);
    SETTLE(dense_distance, desc->distance / 10, desc->distance / 1000, desc->distance);
    SETTLE(recovery, 6, 1e-3, 1e6);
    SETTLE(trail_distance, 32, 1e-3, 1e6);
    SETTLE(height_scale, 1, -MYR_MAX_MAGNITUDE, MYR_MAX_MAGNITUDE);
#undef SETTLE
    if (desc->near_layers && !desc->layers)
        return MYR_FAIL(env, MYR_ERROR_ARGUMENT,
                        "`near_layers` needs `layers`, since 0 there means every view.");
    MYR_TRY(myr_check_floats(env, "ground_color", desc->ground_color, 3));
    MYR_TRY(myr_check_floats(env, "tip_tint", desc->tip_tint, 3));
    if (!desc->endless) {
        desc->rules = (myr_scatter_rules){.up = desc->rules.up, .density = 1};
        desc->heights = (myr_map){0};
    }
    MYR_TRY(myr_rules_settle(env, &desc->rules, &grass->sowing));
    myr_gpu_grass *out = &grass->uniforms.grass;
    *out = (myr_gpu_grass){
        .dense_distance = desc->dense_distance,
        .distance = desc->distance,
        .recovery = desc->recovery,
        .least_share = powf(desc->dense_distance / desc->distance, (float)MYR_GRASS_FALLOFF)};
    memcpy(out->to_ground, grass->sowing.to_ground, sizeof out->to_ground);
    glm_vec3_copy(glm_vec3_eq(desc->ground_color, 0) ? (vec3){0.1f, 0.2f, 0.03f}
                                                     : desc->ground_color,
                  out->ground_color);
    glm_vec3_copy(glm_vec3_eq(desc->tip_tint, 0) ? (vec3){1.7f, 1.45f, 1.2f} : desc->tip_tint,
                  out->tip_tint);
    return myr_bindings_check(grass->device, desc->uniform_binding, desc->first_unit);
}

static myr_result make_textures(myr_grass *grass) {
    myr_device *device = grass->device;
    for (int which = 0; which < MYR_GRASS_MAPS; which++) {
        const myr_map *map = myr_grass_map(grass, which);
        MYR_TRY(myr_map_check(&device->env, "a map of the grass", map));
        if (map->texture)
            MYR_TRY(myr_texture_check(device, map, false));
        else if (map->texels)
            MYR_TRY(myr_texture_create(device, map, false, &grass->maps[which]));
    }
    if (grass->desc.kind != MYR_GRASS_BLADES && !grass->desc.card_texture)
        MYR_TRY(myr_card_texture_create(device, &grass->card));
    return myr_texture_create(
        device, &(myr_map){NULL, MYR_TRAIL_SIZE, MYR_TRAIL_SIZE, .type = MYR_TEXEL_VEC4}, false,
        &grass->trail);
}

static myr_result make_programs(myr_grass *grass) {
    myr_device *device = grass->device;
    const myr_grass_desc *desc = &grass->desc;
    const char *vertex = NULL, *compute = NULL;
    const uint32_t unit = desc->first_unit;
    char defines[256];
    MYR_TRY(myr_glsl(grass->context, MYR_GLSL_VERTEX, &vertex));
    MYR_TRY(myr_glsl(grass->context, MYR_GLSL_COMPUTE, &compute));
    (void)snprintf(
        defines, sizeof defines,
        "#define MYR_GRASS_KIND %uu\n#define MYR_GRASS_ENDLESS %s\n#define MYR_GRASS_BINDING %u\n"
        "#define MYR_UNIT_0 %u\n#define MYR_UNIT_1 %u\n#define MYR_UNIT_2 %u\n#define MYR_UNIT_3 "
        "%u\n",
        (unsigned)desc->kind, desc->endless ? "true" : "false", desc->uniform_binding, unit,
        unit + 1, unit + 2, unit + 3);
    const size_t size = strlen(vertex) + sizeof defines + sizeof myr_blade_glsl + 16;
    grass->glsl = myr_alloc(&device->env, size, 1);
    if (!grass->glsl)
        return MYR_ERROR_MEMORY;
    (void)snprintf(grass->glsl, size, "%s%s%s#line 1\n", vertex, defines, myr_blade_glsl);
    for (int shading = 0; shading < MYR_SHADINGS; shading++) {
        const char *variant =
            (const char *[]){"", "#define LIT\n", "#define LIT\n#define SHADOWED\n"}[shading];
        MYR_TRY(myr_device_link(
            device, "myriad grass", MYR_SOURCES(variant, grass->glsl, myr_grass_vert),
            MYR_SOURCES(variant, defines, myr_grass_frag), &grass->programs[shading]));
    }
    if (desc->endless)
        MYR_TRY(myr_device_link(device, "myriad sow", MYR_SOURCES(compute, defines, myr_sow_comp),
                                NULL, &grass->sow_program));
    return myr_device_link(device, "myriad trample", MYR_SOURCES(defines, myr_trample_comp), NULL,
                           &grass->trample_program);
}

static myr_result create(myr_grass *grass) {
    const myr_grass_desc *desc = &grass->desc;
    MYR_TRY(settle(grass));
    MYR_TRY(myr_bindings_prepare(grass->device));
    MYR_TRY(myr_tuft_model_create(grass->context, desc, &grass->model));
    const myr_thinning thinning = {desc->dense_distance, (float)MYR_GRASS_FALLOFF,
                                   grass->uniforms.grass.least_share};
    if (desc->endless)
        MYR_TRY(myr_endless_create(grass));
    else
        MYR_TRY(
            myr_set_create(grass->context,
                           &(myr_set_desc){grass->model,
                                           {MYR_FORMAT_COMPACT},
                                           {.draw_distance = desc->distance, .thinning = thinning}},
                           &grass->set));
    MYR_TRY(make_textures(grass));
    return make_programs(grass);
}

myr_result myr_grass_create(myr_context *context, const myr_grass_desc *desc, myr_grass **grass) {
    if (!context)
        return MYR_ERROR_ARGUMENT;
    myr_device *device = &myr_scene_of(context)->device;
    MYR_REQUIRE(&device->env, desc);
    MYR_REQUIRE(&device->env, grass);
    myr_grass *made = myr_alloc(&device->env, 1, sizeof *made);
    if (!made)
        return MYR_ERROR_MEMORY;
    *made = (myr_grass){.context = context,
                        .device = device,
                        .desc = *desc,
                        .stale = {{FLT_MAX, FLT_MAX}, {-FLT_MAX, -FLT_MAX}}};
    const myr_result result = create(made);
    if (result == MYR_OK)
        *grass = made;
    else
        myr_grass_destroy(made);
    return result;
}

void myr_grass_destroy(myr_grass *grass) {
    if (!grass)
        return;
    myr_device *device = grass->device;
    for (uint32_t index = 0; index < grass->layer_count; index++)
        myr_set_destroy(grass->context, grass->layers[index].set);
    if (grass->set.index)
        myr_set_destroy(grass->context, grass->set);
    if (grass->model.index)
        myr_model_destroy(grass->context, grass->model);
    myr_device_delete_programs(device, grass->programs, MYR_SHADINGS);
    myr_device_delete_programs(device, (const GLuint[]){grass->sow_program, grass->trample_program},
                               2);
    for (int which = 0; which < MYR_GRASS_MAPS; which++)
        myr_texture_free(device, &grass->maps[which]);
    myr_texture_free(device, &grass->card);
    myr_texture_free(device, &grass->trail);
    myr_buffer_free(device, &grass->bodies);
    myr_free(&device->env, grass->body_words.items);
    myr_free(&device->env, grass->glsl);
    myr_free(&device->env, grass);
}

void myr_grass_abandon(myr_grass *grass) {
    if (grass)
        grass->device->lost = true;
    myr_grass_destroy(grass);
}

myr_result myr_grass_add(myr_grass *grass, const myr_point *points, size_t count,
                         myr_instance *handles) {
    if (!grass)
        return MYR_ERROR_ARGUMENT;
    if (grass->desc.endless)
        return MYR_FAIL(&grass->device->env, MYR_ERROR_GPU_WRITTEN,
                        "Endless grass places its own points: change its maps.");
    return myr_points_store(grass->context, grass->set, points, count, MYR_Y_UP, true, handles);
}

myr_set myr_grass_set(const myr_grass *grass) {
    return grass ? grass->set : (myr_set){0};
}

const char *myr_grass_glsl(const myr_grass *grass) {
    return grass ? grass->glsl : NULL;
}

myr_result myr_grass_refresh(myr_grass *grass, myr_rect region) {
    if (!grass)
        return MYR_ERROR_ARGUMENT;
    MYR_TRY(myr_rect_check(&grass->device->env, region));
    for (int which = 0; which < MYR_GRASS_MAPS; which++) {
        const myr_map *map = myr_grass_map(grass, which);
        if (grass->maps[which].name)
            myr_texture_write(grass->device, grass->maps[which].name, map,
                              myr_map_span(map, region));
    }
    /* A point's slope is read a little way to each side of it. */
    for (int k = 0; k < 2; k++) {
        grass->stale.min[k] = fminf(grass->stale.min[k], region.min[k] - grass->sowing.height_step);
        grass->stale.max[k] = fmaxf(grass->stale.max[k], region.max[k] + grass->sowing.height_step);
    }
    return MYR_OK;
}

static myr_result check_frame(myr_env *env, const myr_grass_frame *frame) {
    MYR_REQUIRE(env, frame);
    MYR_TRY(myr_check_doubles(env, "time", (const double[]){frame->time, frame->previous_time}, 2));
    MYR_TRY(myr_check_floats(env, "eye", frame->eye, 3));
    MYR_TRY(myr_check_floats(env, "wind.direction", frame->wind.direction, 2));
    MYR_TRY(myr_check_value(env, "wind.strength", frame->wind.strength, 0, 100));
    MYR_TRY(myr_check_value(env, "wind.speed", frame->wind.speed, 0, 1e6));
    MYR_TRY(myr_check_value(env, "wind.wavelength", frame->wind.wavelength,
                            frame->wind.wavelength == 0 ? 0 : 1e-3, 1e6));
    if (frame->body_count > MYR_MAX_BODIES)
        return MYR_FAIL(env, MYR_ERROR_LIMIT, "Give at most %u bodies: the nearest.",
                        MYR_MAX_BODIES);
    if (frame->body_count > 0)
        MYR_REQUIRE(env, frame->bodies);
    for (uint32_t i = 0; i < frame->body_count; i++) {
        MYR_TRY(myr_check_floats(env, "a body's from", frame->bodies[i].from, 3));
        MYR_TRY(myr_check_floats(env, "a body's to", frame->bodies[i].to, 3));
        MYR_TRY(myr_check_value(env, "a body's radius", frame->bodies[i].radius, 1e-6, 1e6));
    }
    return MYR_OK;
}

myr_result myr_grass_update(myr_grass *grass, const myr_grass_frame *frame) {
    if (!grass)
        return MYR_ERROR_ARGUMENT;
    const myr_scene *scene = myr_scene_of(grass->context);
    MYR_TRY(check_frame(&grass->device->env, frame));
    if (!scene->in_frame || scene->culled)
        return MYR_FAIL(&grass->device->env, MYR_ERROR_ORDER,
                        "Update the grass between myr_frame_begin and myr_cull.");
    const uint8_t *axes = myr_axes_of(grass->desc.rules.up);
    const double origin[3] = {scene->origin[axes[0]], scene->origin[axes[1]],
                              scene->origin[axes[2]]};
    const float eye[2] = {frame->eye[axes[0]], frame->eye[axes[1]]};
    MYR_TRY(myr_trail_reserve(grass, frame->body_count));
    MYR_TRY(myr_endless_follow(grass, eye));
    myr_trail_follow_bodies(grass, frame, origin, eye);
    myr_wind_describe(grass, frame, origin);
    grass->uniforms.grass.colors = myr_map_describe(&grass->desc.ground_colors, origin);
    grass->updated_in = scene->frame;
    return MYR_OK;
}

static myr_result describe_light(myr_env *env, const myr_grass_light *light,
                                 myr_gpu_grass_light *out) {
    const uint32_t cascades = light->shadow_map ? light->cascade_count : 0;
    MYR_TRY(
        myr_check_value(env, "cascade_count", cascades, light->shadow_map != 0, MYR_MAX_CASCADES));
    if (cascades > 0) {
        MYR_REQUIRE(env, light->cascade_matrices);
        memcpy(out->cascades, light->cascade_matrices, cascades * sizeof *out->cascades);
    }
    memcpy(out->to_sun, light->to_sun, sizeof out->to_sun);
    memcpy(out->sun_color, light->sun_color, sizeof out->sun_color);
    memcpy(out->sky_color, light->sky_color, sizeof out->sky_color);
    memcpy(out->fog_color, light->fog_color, sizeof out->fog_color);
    myr_normalize3(out->to_sun);
    out->cascade_count = cascades;
    out->shadow_bias = light->shadow_bias;
    out->exposure = light->exposure;
    out->fog_distance = light->fog_distance;
    return MYR_OK;
}

myr_result myr_grass_draw(myr_grass *grass, const myr_grass_draw_desc *desc) {
    if (!grass)
        return MYR_ERROR_ARGUMENT;
    myr_env *env = &grass->device->env;
    MYR_REQUIRE(env, desc);
    if (grass->updated_in == 0 || grass->updated_in != myr_scene_of(grass->context)->frame)
        return MYR_FAIL(env, MYR_ERROR_ORDER,
                        "Call myr_grass_update in this frame before drawing the grass.");
    if (desc->clip_matrix) {
        MYR_TRY(myr_check_floats(env, "clip_matrix", desc->clip_matrix, 16));
        memcpy(grass->uniforms.light.clip, desc->clip_matrix, sizeof grass->uniforms.light.clip);
    }
    if (desc->light)
        MYR_TRY(describe_light(env, desc->light, &grass->uniforms.light));
    const int lit = grass->uniforms.light.cascade_count > 0 ? MYR_SHADOWED : MYR_LIT;
    const GLuint program = grass->programs[desc->light ? lit : MYR_DEPTH_ONLY];
    const myr_bindings bindings = {
        desc->clip_matrix ? program : 0,
        &grass->uniforms,
        sizeof grass->uniforms,
        grass->desc.uniform_binding,
        grass->desc.first_unit,
        MYR_GRASS_UNITS,
        {myr_grass_unit(grass, MYR_MAP_COLORS),
         {grass->trail.name},
         {grass->desc.card_texture ? grass->desc.card_texture : grass->card.name, MYR_MIPMAPPED},
         {desc->light ? desc->light->shadow_map : 0, MYR_COMPARED}},
        .two_sided = true};
    myr_unbinding undo;
    myr_bind(grass->device, &bindings, &undo);
    const myr_draw_desc draw = {desc->view, myr_tuft_material(grass->model), desc->phase};
    myr_result result = MYR_ERROR_GL_STATE;
    if (undo.all_bound)
        result = myr_draw(grass->context, &draw);
    else
        myr_report(env, result,
                   "`shadow_map` must be a live GL_TEXTURE_2D_ARRAY, even for one cascade, and the "
                   "grass's other textures live GL_TEXTURE_2Ds.");
    myr_unbind(grass->device, &undo);
    return result;
}
