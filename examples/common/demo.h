/* What every demo shares: options, a window or none, a fly camera, a clock and the final files. */
#ifndef EXAMPLES_DEMO_H
#define EXAMPLES_DEMO_H

#include "common/headless.h"
#include "common/options.h"
#include "common/overlay.h"

#include <GLFW/glfw3.h>

typedef struct demo_desc {
    const char *name, *about;
    const char *keys;      /* its own, for --help and the overlay */
    const option *options; /* its own; may be null */
    uint64_t count, most_count;
    float far_plane, speed;
    bool tracks_state;
} demo_desc;

typedef struct demo {
    demo_desc desc;
    uint64_t count, seed, frames, samples;
    bool no_window, no_cull;
    const char *screenshot, *depth;

    GLFWwindow *window; /* null when headless */
    headless gl;
    myr_context *myr;
    target surface;
    overlay hud;

    vec3 eye;
    float yaw, pitch; /* radians; at 0 it looks along -Z */
    mat4 view, projection;
    double cursor[2];
    bool pressed[GLFW_KEY_LAST + 1]; /* since the last frame */

    uint64_t frame;
    double time, step, pace; /* the scene's clock, its last step, and how fast it runs */
    double last_wall, frame_seconds;
    bool paused;
} demo;

/* Reads the command line and makes a GL context and a Myriad context. */
void demo_open(demo *app, const demo_desc *desc, int argc, char **argv);

/* Shows the last frame and starts the next. Returns false when it is time to stop. */
bool demo_next_frame(demo *app);

void demo_print_pace(demo *app);

/* Flips the flag if the key was pressed, and returns whether it was. */
bool demo_toggle(const demo *app, int key, bool *flag);

/* Writes the files that were asked for. Returns main's status. */
int demo_close(demo *app);

#endif
