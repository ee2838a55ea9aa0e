/* A host with a glad of its own: the plain kind, or with HOST_MX the multi-context one. */
#include "plugin.h"

#include <glad/gl.h>

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <myriad/myriad.h>

static void open_gl(void) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLDeviceEXT device = NULL;
    EGLint count = 0;
    ((PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT"))(1, &device, &count);
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    eglInitialize(display, NULL, NULL);
    eglBindAPI(EGL_OPENGL_API);
    eglMakeCurrent(display, NULL, NULL, eglCreateContext(display, NULL, NULL, version));
}

static void finish(void) {
#ifdef HOST_MX
    GladGLContext gl;
    gladLoadGLContext(&gl, eglGetProcAddress);
    gl.Finish();
#else
    gladLoadGL(eglGetProcAddress);
    glFinish();
#endif
}

int count_visible(void) {
    const float projection[16] = {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, -1, 0};
    const float corners[] = {0, 0, 0, 1, 0, 0, 0, 1, 0}, places[] = {0, 0, -9, 0, 0, 9};
    myr_context *myr = NULL;
    myr_model model = {0};
    myr_set set = {0};
    myr_view view = {0};
    myr_view_counters counters = {0};
    open_gl();
    if (myr_context_create(&(myr_context_desc){.get_proc = eglGetProcAddress}, &myr) != MYR_OK)
        return -1;
    myr_model_create(myr, &(myr_model_desc){.geometry = {&(myr_attribute){0, 3, corners}, 1, 3}},
                     &model);
    myr_set_create(myr, &(myr_set_desc){.model = model}, &set);
    myr_set_add(myr, set, &(myr_instances){.count = 2, .positions = {places}}, NULL);
    myr_view_create(myr, NULL, &view);
    myr_frame_begin(myr, &(myr_frame_desc){.measure = true});
    myr_cull(myr, &(myr_camera){.view = view, .projection = projection}, 1);
    myr_frame_begin(myr, NULL);
    finish();
    myr_view_stats(myr, view, &counters);
    myr_context_destroy(myr);
    return (int)counters.drawn;
}
