#include "common/stage.h"

#include "common_shaders.h"

#include <inttypes.h>

const vec3 stage_sun = {-0.62f, 0.58f, -0.528f};

/* The block in shaders/frame.glsl. */
typedef struct frame_uniforms {
    mat4 clip, to_world, shadow_matrices[CASCADES];
    vec4 shadow_texels;
    vec3 eye;
    float time;
    vec3 sun;
    float fog_distance;
    int32_t cascade_count, lod_colors;
    float ground_period, unused;
} frame_uniforms;

look look_create(myr_context *myr, const char *defines, const char *body) {
    look made = {0};
    for (int shadow = 0; shadow < 2; shadow++)
        for (int fading = 0; fading <= (strstr(defines, "FADES") != NULL); fading++)
            made.programs[shadow][fading] =
                program_create(SOURCES(myr ? glsl_of(myr, MYR_GLSL_VERTEX) : "", defines,
                                       surface_glsl, body ? body : rigid_vert),
                               SOURCES(fading ? glsl_of(myr, MYR_GLSL_FRAGMENT) : "", defines,
                                       fading ? "#define FADING\n" : "",
                                       shadow ? "#define SHADOW\n" : "", lit_frag),
                               NULL);
    return made;
}

GLuint texture_create(int width, int height, const uint8_t *rgba) {
    GLuint texture = 0;
    glGenTextures(1, &texture);
    glBindTexture(GL_TEXTURE_2D, texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, width, height, 0, GL_RGBA, GL_UNSIGNED_BYTE, rgba);
    glGenerateMipmap(GL_TEXTURE_2D);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR_MIPMAP_LINEAR);
    return texture;
}

static void create_shadow_map(stage *scene) {
    glGenTextures(1, &scene->shadow_map);
    glActiveTexture(GL_TEXTURE1);
    glBindTexture(GL_TEXTURE_2D_ARRAY, scene->shadow_map);
    glTexStorage3D(GL_TEXTURE_2D_ARRAY, 1, GL_DEPTH_COMPONENT16, scene->shadow_size,
                   scene->shadow_size, (GLsizei)scene->cascade_count);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    glTexParameteri(GL_TEXTURE_2D_ARRAY, GL_TEXTURE_COMPARE_MODE, GL_COMPARE_REF_TO_TEXTURE);
    glActiveTexture(GL_TEXTURE0);
    glGenFramebuffers(1, &scene->shadow_framebuffer);
    glBindFramebuffer(GL_FRAMEBUFFER, scene->shadow_framebuffer);
    glDrawBuffer(GL_NONE);
    glReadBuffer(GL_NONE);
}

void stage_open(stage *scene, demo *app) {
    *scene = (stage){
        .app = app,
        .shadow_distance = app->desc.far_plane / 3,
        .fog_distance = app->desc.far_plane,
        .cascade_count = CASCADES,
        .shadow_size = 2048,
        .occlusion = true,
        .shadows = true,
        .camera = {.layers = LAYER_CAMERA},
        .frame = {.measure = true},
        .uniforms = buffer_create(sizeof(frame_uniforms), NULL),
        .sky = program_create(SOURCES(sky_vert), SOURCES(sky_frag), NULL),
    };
    myr_view_create(app->myr, &(myr_view_desc){"camera"}, &scene->camera.view);
    for (int c = 0; c < CASCADES; c++)
        myr_view_create(app->myr, &(myr_view_desc){"cascade"}, &scene->shadow_views[c]);
    glGenVertexArrays(1, &scene->no_vertices);
}

void stage_set_ground(stage *scene, const mesh *ground) {
    scene->ground_array = mesh_vertex_array(ground);
    scene->ground_indices = (GLsizei)ground->index_count;
    scene->ground = look_create(NULL,
                                scene->ground_texture ? "#define TEXTURED\n#define UNDER_GRASS\n"
                                                      : "#define MOTTLED\n",
                                ground_vert);
}

void stage_begin(stage *scene) {
    demo *app = scene->app;
    demo_toggle(app, GLFW_KEY_O, &scene->occlusion);
    demo_toggle(app, GLFW_KEY_H, &scene->shadows);
    if (demo_toggle(app, GLFW_KEY_F, &scene->frozen) || !scene->frozen) {
        glm_mat4_copy(app->view, scene->culled_view);
        glm_mat4_copy(app->projection, scene->culled_projection);
    }
    myr_frame_begin(app->myr, &scene->frame);
}

static void cull(stage *scene) {
    const demo *app = scene->app;
    myr_camera cameras[1 + CASCADES] = {scene->camera};
    cameras[0].view_matrix = scene->culled_view[0];
    cameras[0].projection = scene->culled_projection[0];
    cameras[0].viewport[2] = app->surface.width;
    cameras[0].viewport[3] = app->surface.height;
    /* A frozen camera has no depth buffer of its own to test against. */
    cameras[0].occlusion = scene->occlusion && !scene->frozen;
    cameras[0].no_culling = app->no_cull;
    cascades_fit(app->view[0], app->projection[0], scene->shadow_distance, stage_sun,
                 scene->shadow_size, scene->cascades, scene->cascade_count);
    for (uint32_t c = 0; c < scene->cascade_count; c++) {
        glm_mat4_mul(scene->cascades[c].projection, scene->cascades[c].view,
                     scene->shadow_matrices[c]);
        cameras[1 + c] =
            cascade_camera(&scene->cascades[c], scene->shadow_views[c], cameras[0].view);
        cameras[1 + c].lod_bias = 0.5f * (float)c;
        cameras[1 + c].no_culling = app->no_cull;
    }
    myr_cull(app->myr, cameras, scene->shadows ? 1 + scene->cascade_count : 1);
}

static void set_uniforms(stage *scene, vec4 *view, vec4 *projection, mat4 clip) {
    frame_uniforms values = {.time = (float)scene->app->time,
                             .fog_distance = scene->fog_distance,
                             .cascade_count = scene->shadows ? (int32_t)scene->cascade_count : 0,
                             .ground_period = scene->ground_period,
                             .lod_colors = scene->lod_colors};
    glm_mat4_mul(projection, view, clip);
    glm_mat4_copy(clip, values.clip);
    glm_mat4_inv(clip, values.to_world);
    memcpy(values.eye, scene->app->eye, sizeof values.eye);
    memcpy(values.sun, stage_sun, sizeof values.sun);
    for (int c = 0; c < CASCADES; c++) {
        glm_mat4_copy(scene->shadow_matrices[c], values.shadow_matrices[c]);
        values.shadow_texels[c] = 2 * scene->cascades[c].radius / (float)scene->shadow_size;
    }
    glBindBufferBase(GL_UNIFORM_BUFFER, 1, scene->uniforms);
    glBufferSubData(GL_UNIFORM_BUFFER, 0, sizeof values, &values);
}

static void draw_ground(const stage *scene) {
    if (!scene->ground_array)
        return;
    glEnable(GL_CULL_FACE);
    glUseProgram(scene->ground.programs[0][0]);
    glBindTexture(GL_TEXTURE_2D, scene->ground_texture);
    glBindVertexArray(scene->ground_array);
    glDrawElementsInstanced(GL_TRIANGLES, scene->ground_indices, GL_UNSIGNED_INT, NULL,
                            scene->ground_period > 0 ? 9 : 1);
}

/* Cross-fading instances are drawn apart, so the others' shader needs no discard. */
static void draw_instances(const stage *scene, myr_view view, myr_phase phase, bool shadow_pass,
                           mat4 clip) {
    for (uint32_t m = 0; m < scene->material_count; m++) {
        const material *paint = &scene->materials[m];
        (paint->two_sided ? glDisable : glEnable)(GL_CULL_FACE);
        glBindTexture(GL_TEXTURE_2D, paint->texture);
        for (int fading = 0; fading < 2 && paint->shaders->programs[shadow_pass][fading];
             fading++) {
            glUseProgram(paint->shaders->programs[shadow_pass][fading]);
            myr_draw(scene->app->myr,
                     &(myr_draw_desc){view, m, phase, fading ? MYR_FADING_ONLY : MYR_FADING_NONE});
        }
    }
    if (scene->draw_more)
        scene->draw_more(scene->user, view, phase, shadow_pass, clip[0]);
}

static void draw_shadows(stage *scene) {
    if (!scene->shadow_map)
        create_shadow_map(scene);
    glBindFramebuffer(GL_FRAMEBUFFER, scene->shadow_framebuffer);
    glViewport(0, 0, scene->shadow_size, scene->shadow_size);
    glEnable(GL_DEPTH_CLAMP);
    for (int c = 0; c < (int)scene->cascade_count; c++) {
        mat4 clip;
        glFramebufferTextureLayer(GL_FRAMEBUFFER, GL_DEPTH_ATTACHMENT, scene->shadow_map, 0, c);
        glClear(GL_DEPTH_BUFFER_BIT);
        set_uniforms(scene, scene->cascades[c].view, scene->cascades[c].projection, clip);
        draw_instances(scene, scene->shadow_views[c], MYR_PHASE_BOTH, true, clip);
    }
    glDisable(GL_DEPTH_CLAMP);
}

static void outline_frozen(stage *scene) {
    overlay *hud = &scene->app->hud;
    vec3 corners[8];
    mat4 to_world;
    glm_mat4_mul(scene->culled_projection, scene->culled_view, to_world);
    glm_mat4_inv(to_world, to_world);
    for (int i = 0; i < 8; i++)
        glm_unprojecti((vec3){(float)(i & 1), (float)(i >> 1 & 1), (float)(i >> 2)}, to_world,
                       (vec4){0, 0, 1, 1}, corners[i]);
    overlay_box(hud, corners, (const uint8_t[]){255, 40, 40, 255});

    size_t count = 0;
    if (scene->shown.index == 0)
        return;
    myr_set_cells(scene->app->myr, scene->shown, NULL, 0, &count);
    myr_bounds *cells = allocate(count, sizeof *cells);
    myr_set_cells(scene->app->myr, scene->shown, cells, count, &count);
    for (size_t c = 0; c < count; c++) {
        for (int i = 0; i < 24; i++)
            corners[i / 3][i % 3] = (i / 3 >> i % 3 & 1 ? cells[c].max : cells[c].min)[i % 3];
        overlay_box(hud, corners, (const uint8_t[]){20, 30, 90, 255});
    }
    free(cells);
}

static void print_counters(const stage *scene) {
    overlay *hud = &scene->app->hud;
    myr_counters all;
    myr_view_counters seen;
    myr_stats(scene->app->myr, &all);
    myr_view_stats(scene->app->myr, scene->camera.view, &seen);
    overlay_print(hud,
                  "%zu instances in %zu cells, %.1f MiB; tested %" PRIu64 ", drawn %" PRIu64
                  ", triangles %" PRIu64,
                  all.instances, all.cells, (double)all.gpu_bytes / (1 << 20), seen.tested,
                  seen.drawn, seen.triangles);
    overlay_print(hud, "GPU ms: cull %.3f, occlusion %.3f, draw %.2f; occlusion %s, shadows %s%s",
                  all.cull_ms, all.pyramid_ms + all.late_cull_ms, all.draw_ms,
                  scene->occlusion ? "on" : "off", scene->shadows ? "on" : "off",
                  scene->frozen ? ", frozen" : "");
}

void stage_draw(stage *scene) {
    demo *app = scene->app;
    mat4 clip;
    cull(scene);
    glEnable(GL_DEPTH_TEST);
    glDepthFunc(GL_LEQUAL);
    if (scene->shadows)
        draw_shadows(scene);
    set_uniforms(scene, app->view, app->projection, clip);
    glBindFramebuffer(GL_FRAMEBUFFER, app->surface.framebuffer);
    glViewport(0, 0, app->surface.width, app->surface.height);
    glClear(GL_DEPTH_BUFFER_BIT);
    /* The ground goes second, so that what stands on it saves it shading; it still occludes. */
    draw_instances(scene, scene->camera.view, MYR_PHASE_EARLY, false, clip);
    draw_ground(scene);
    myr_cull_late(app->myr, scene->camera.view, &(myr_depth){app->surface.depth, app->samples > 0});
    draw_instances(scene, scene->camera.view, MYR_PHASE_LATE, false, clip);

    glUseProgram(scene->sky);
    glBindVertexArray(scene->no_vertices);
    glDrawArrays(GL_TRIANGLES, 0, 3);
    if (scene->frozen)
        outline_frozen(scene);
    overlay_draw_lines(&app->hud, clip);
    print_counters(scene);
}

void stage_print(stage *scene) {
    demo *app = scene->app;
    myr_frame_begin(app->myr, NULL);
    glFinish();
    overlay_clear(&app->hud);
    demo_print_pace(app);
    print_counters(scene);
    (void)fputs(app->hud.text, stdout);
}

int stage_close(stage *scene) {
    stage_print(scene);
    return demo_close(scene->app);
}
