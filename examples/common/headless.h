/* An OpenGL context with no window, through EGL's device platform. */
#ifndef EXAMPLES_HEADLESS_H
#define EXAMPLES_HEADLESS_H

#include "common/base.h"

typedef struct headless {
    void *display, *context;
} headless;

/* Makes it current and loads GL. With `debug`, any GL error ends the program. */
headless headless_open(bool debug);
void headless_make_current(headless gl);
void headless_close(headless gl);
myr_proc headless_get_proc(const char *name);

#endif
