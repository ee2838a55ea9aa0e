/* A fresh context for each test, and ways to see what it draws. */
#ifndef TESTS_RIG_H
#define TESTS_RIG_H

#include "common/graphics.h"
#include "common/headless.h"
#include "common/mesh.h"
#include "support/spy.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* A triangle's first vertex, as the vertex shader saw it. */
typedef struct sighting {
    uint32_t set, id, set_number, part_number, lod, vertex;
    float position[3], previous[3], normal[3], tangent[4], color[4], thinning[4], fade, mirror;
} sighting;

typedef struct test_rig {
    headless gl;
    myr_context *myr;
    myr_view view;
    GLuint capturing, solid;
    target surface;
    sighting *seen;
    size_t seen_count;
} test_rig;

extern test_rig rig;

#define OK(call) expect_result(call, MYR_OK, __FILE__, __LINE__)
#define FAILS(error, call) expect_result(call, MYR_ERROR_##error, __FILE__, __LINE__)
void expect_result(myr_result result, myr_result expected, const char *file, int line);

#define assert_near(a, b, tolerance) expect_near(a, b, tolerance, __FILE__, __LINE__)
void expect_near(double a, double b, double tolerance, const char *file, int line);

#define TEST(name) static void name(void **state __attribute__((unused)))
#define RIGGED(name) cmocka_unit_test_setup_teardown(name, rig_set_up, rig_tear_down)
int rig_set_up(void **state);
int rig_tear_down(void **state);

/* A new context after `spy` has been adjusted. Its hooks and get-proc function are filled in. */
void rig_reopen(myr_context_desc desc);
void rig_resize(target shape);

/* A camera with matrices of its own. */
typedef struct eye {
    mat4 view, projection;
    myr_camera camera;
} eye;

/* At the origin facing -Z: 90 degrees, aspect 1, near 0.1, far 100, on the rig's view and target.
 */
eye standard_eye(void);
myr_camera camera_of(const eye *from);

/* One triangle, whose first vertex is at the pivot, with whatever bounds are given. */
myr_model_desc marker_desc(const myr_bounds *bounds);
myr_model marker_model(myr_bounds bounds);
myr_model box_model(float x, float y, float z); /* half sizes */
extern const myr_bounds unit_box, unit_sphere;

myr_set set_of(myr_model model, myr_format format);
myr_view new_view(void);
myr_instance add_at(myr_set set, float x, float y, float z);
void move_to(myr_set set, myr_instance instance, float x, float y, float z);
thing *random_things(rng *random, size_t count, float half); /* to free */
void add_things(myr_set set, const thing *things, size_t count);

/* Draws into rig.seen, in order, and returns how many triangles that was. */
size_t capture(myr_draw_desc desc);

/* Begins a frame, culls and captures. */
size_t see(const eye *from);
size_t times_seen(uint32_t id);
const sighting *sighting_of(uint32_t id);
myr_view_counters counters_of(myr_view view);

/* Sets GL as the camera says and draws a whole frame, both phases, with back faces culled. The
 * host's own geometry, if any, is drawn before the late cull. */
void render(const eye *from, void (*host_geometry)(void));
size_t covered_pixels(const eye *from);

/* Renders with `from` and with culling off, and fails unless every depth bit agrees. */
void assert_nothing_lost(const eye *from, void (*host_geometry)(void));

#endif
