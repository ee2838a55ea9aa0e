#include "common/demo.h"

#include <errno.h>

#define FIXED_STEP (1.0 / 60)
#define COMMON_KEYS                                                                                \
    "W A S D Q E fly, Shift faster, right mouse looks; Space pauses, [ ] slow and speed time"

enum { HEADLESS_FRAMES = 4 }; /* enough for occlusion to settle */

static void on_key(GLFWwindow *window, int key, int scancode, int action, int modifiers) {
    (void)scancode, (void)modifiers;
    demo *app = glfwGetWindowUserPointer(window);
    if (action == GLFW_PRESS && key >= 0)
        app->pressed[key] = true;
}

static void read_options(demo *app, int argc, char **argv) {
    const char *size = "1280x720";
    char about[1024];
    (void)snprintf(about, sizeof about, "%s\n\nKeys: %s.\n%s.", app->desc.about, COMMON_KEYS,
                   app->desc.keys);
    options_parse(
        argc, argv, about,
        (const option[]){
            {"--count", "N", "how many instances", .number = &app->count, 0, app->desc.most_count},
            {"--size", "WxH", "of the picture (1280x720)", .text = &size},
            {"--samples", "N", "multisampling (0)", .number = &app->samples, 0, 8},
            {"--seed", "N", "for everything random (1)", .number = &app->seed, 0, UINT64_MAX},
            {"--frames", "N", "stop after N frames of 1/60 s, turning 0.5 degrees each",
             .number = &app->frames, 1, UINT32_MAX},
            {"--headless", NULL, "draw with no window, through EGL (4 frames)",
             .flag = &app->no_window},
            {"--screenshot", "FILE.png", "save the last frame", .text = &app->screenshot},
            {"--depth", "FILE", "save its depth as raw float32, bottom row first",
             .text = &app->depth},
            {"--no-cull", NULL, "no frustum or occlusion culling; all else the same",
             .flag = &app->no_cull},
            {0},
        },
        app->desc.options);
    options_size(size, &app->surface.width, &app->surface.height);
    app->surface.samples = (int)app->samples;
}

static void open_window(demo *app) {
    const char *why = "unknown";
    if (glfwInit()) {
        glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
        glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
        glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
        app->window =
            glfwCreateWindow(app->surface.width, app->surface.height, app->desc.name, NULL, NULL);
    }
    if (!app->window) {
        glfwGetError(&why);
        (void)fprintf(
            stderr, "No window (%s): running headless. --screenshot FILE.png saves the picture.\n",
            why);
        return;
    }
    glfwMakeContextCurrent(app->window);
    glfwSetWindowUserPointer(app->window, app);
    glfwSetKeyCallback(app->window, on_key);
    glfwSetInputMode(app->window, GLFW_STICKY_MOUSE_BUTTONS, GLFW_TRUE);
    gladLoadGL(glfwGetProcAddress);
}

void demo_open(demo *app, const demo_desc *desc, int argc, char **argv) {
    *app = (demo){.desc = *desc, .count = desc->count, .seed = 1, .pace = 1};
    read_options(app, argc, argv);
    if (!app->no_window)
        open_window(app);
    if (!app->window) {
        app->gl = headless_open(false);
        app->frames = app->frames ? app->frames : HEADLESS_FRAMES;
    }
    myr_context_create(&(myr_context_desc){app->window ? glfwGetProcAddress : headless_get_proc,
                                           {.on_error = die_on_error},
                                           desc->tracks_state},
                       &app->myr);
    app->surface = target_create(app->surface);
    overlay_open(&app->hud);
}

static float held(const demo *app, int key, int opposite) {
    return (float)(glfwGetKey(app->window, key) - glfwGetKey(app->window, opposite));
}

static void fly(demo *app, float seconds) {
    double x = 0, y = 0;
    glfwGetCursorPos(app->window, &x, &y);
    if (glfwGetMouseButton(app->window, GLFW_MOUSE_BUTTON_RIGHT)) {
        app->yaw -= (float)(x - app->cursor[0]) * 0.004f;
        app->pitch = glm_clamp(app->pitch - (float)(y - app->cursor[1]) * 0.004f, -1.55f, 1.55f);
    }
    app->cursor[0] = x;
    app->cursor[1] = y;
    const float step =
        seconds * app->desc.speed * (glfwGetKey(app->window, GLFW_KEY_LEFT_SHIFT) ? 8.0f : 1.0f);
    const vec3 move = {held(app, GLFW_KEY_D, GLFW_KEY_A), 0, held(app, GLFW_KEY_S, GLFW_KEY_W)};
    for (int k = 0; k < 3; k++)
        app->eye[k] += step * (app->view[k][0] * move[0] + app->view[k][2] * move[2]);
    app->eye[1] += step * held(app, GLFW_KEY_E, GLFW_KEY_Q);
}

static void present(demo *app) {
    const int width = app->surface.width, height = app->surface.height;
    glBindFramebuffer(GL_READ_FRAMEBUFFER, app->surface.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
    overlay_print(&app->hud, "%s\n%s", app->desc.keys, COMMON_KEYS);
    overlay_draw_text(&app->hud, width, height);
    glfwSwapBuffers(app->window);
}

/* Returns false if the window is to close. */
static bool take_input(demo *app) {
    memset(app->pressed, 0, sizeof app->pressed);
    glfwPollEvents();
    if (glfwWindowShouldClose(app->window) || app->pressed[GLFW_KEY_ESCAPE])
        return false;
    target shape = app->surface;
    glfwGetFramebufferSize(app->window, &shape.width, &shape.height);
    if (shape.width * shape.height > 0 &&
        (shape.width != app->surface.width || shape.height != app->surface.height)) {
        target_destroy(&app->surface);
        app->surface = target_create(shape);
    }
    demo_toggle(app, GLFW_KEY_SPACE, &app->paused);
    app->pace *= app->pressed[GLFW_KEY_RIGHT_BRACKET]  ? 2
                 : app->pressed[GLFW_KEY_LEFT_BRACKET] ? 0.5
                                                       : 1;
    app->pace = fmin(fmax(app->pace, 1.0 / 32), 8);
    return true;
}

bool demo_next_frame(demo *app) {
    if (app->window && app->frame > 0)
        present(app);
    else
        glFinish(); /* as a swap would, in the end */
    const double now = seconds_now(), elapsed = app->frame ? now - app->last_wall : 0;
    app->last_wall = now;
    /* The first frames compile shaders, so the average forgets quickly. */
    app->frame_seconds += (elapsed - app->frame_seconds) / (app->frame < 8 ? 1 : 16);
    if ((app->frames && app->frame == app->frames) ||
        (app->window && !take_input(app) && app->frame > 0))
        return false;
    const double seconds = app->frames ? FIXED_STEP : fmin(elapsed, 0.1);
    if (app->window)
        fly(app, (float)seconds);
    if (app->frames && app->frame > 0)
        app->yaw -= glm_rad(0.5f);
    app->step = app->paused ? 0 : seconds * app->pace;
    app->time += app->step;
    app->frame++;
    const float level = cosf(app->pitch);
    glm_look(app->eye, (vec3){-sinf(app->yaw) * level, sinf(app->pitch), -cosf(app->yaw) * level},
             GLM_YUP, app->view);
    glm_perspective(glm_rad(60), (float)app->surface.width / (float)app->surface.height, 0.3f,
                    app->desc.far_plane, app->projection);
    overlay_clear(&app->hud);
    demo_print_pace(app);
    return true;
}

void demo_print_pace(demo *app) {
    overlay_print(&app->hud, "%s: %.1f ms a frame; time %.2f s, x%g%s", app->desc.name,
                  app->frame_seconds * 1e3, app->time, app->pace, app->paused ? ", paused" : "");
}

bool demo_toggle(const demo *app, int key, bool *flag) {
    *flag ^= app->pressed[key];
    return app->pressed[key];
}

static void save_depth(const demo *app) {
    const size_t count = (size_t)app->surface.width * (size_t)app->surface.height *
                         (app->samples ? app->samples : 1);
    float *depths = target_read_depth(&app->surface);
    FILE *file = fopen(app->depth, "wb");
    if (!file || fwrite(depths, sizeof *depths, count, file) != count || fclose(file) != 0)
        die("Cannot write %s: %s.", app->depth, strerror(errno));
    free(depths);
}

int demo_close(demo *app) {
    if (app->screenshot)
        target_save_png(&app->surface, app->screenshot);
    if (app->depth)
        save_depth(app);
    myr_context_destroy(app->myr);
    overlay_close(&app->hud);
    if (app->window)
        glfwTerminate();
    else
        headless_close(app->gl);
    return 0;
}
