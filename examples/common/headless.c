#include "common/headless.h"

#ifdef _WIN32

headless headless_open(bool debug) {
    (void)debug;
    die("Windows has no EGL: run with a window.");
}

void headless_close(headless gl) {
    (void)gl;
}

myr_proc headless_get_proc(const char *name) {
    (void)name;
    return NULL;
}

#else

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

myr_proc headless_get_proc(const char *name) {
    return eglGetProcAddress(name);
}

static void GLAD_API_PTR on_message(GLenum source, GLenum type, GLuint id, GLenum severity,
                                    GLsizei length, const GLchar *message, const void *user) {
    (void)id, (void)severity, (void)length, (void)user;
    if (source == GL_DEBUG_SOURCE_API &&
        (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR)) {
        (void)fprintf(stderr, "GL error: %s\n", message);
        abort();
    }
}

static bool try_device(EGLDeviceEXT device, bool debug, headless *gl) {
    const EGLint attributes[] = {EGL_CONTEXT_MAJOR_VERSION,
                                 4,
                                 EGL_CONTEXT_MINOR_VERSION,
                                 3,
                                 EGL_CONTEXT_OPENGL_DEBUG,
                                 debug,
                                 EGL_NONE};
    gl->display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, NULL);
    if (!eglInitialize(gl->display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API))
        return false;
    gl->context = eglCreateContext(gl->display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, attributes);
    return gl->context != EGL_NO_CONTEXT;
}

headless headless_open(bool debug) {
    const PFNEGLQUERYDEVICESEXTPROC query =
        (PFNEGLQUERYDEVICESEXTPROC)eglGetProcAddress("eglQueryDevicesEXT");
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (query)
        query(COUNT_OF(devices), devices, &count);
    for (EGLint i = 0; i < count; i++) {
        headless gl;
        if (!try_device(devices[i], debug, &gl))
            continue;
        headless_make_current(gl);
        gladLoadGL(headless_get_proc);
        if (debug) {
            glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
            glDebugMessageCallback(on_message, NULL);
        }
        return gl;
    }
    die("No EGL device offers OpenGL 4.3: install a GPU driver, or libegl-mesa0 and "
        "libgl1-mesa-dri.");
}

void headless_make_current(headless gl) {
    eglMakeCurrent(gl.display, EGL_NO_SURFACE, EGL_NO_SURFACE, gl.context);
}

void headless_close(headless gl) {
    eglMakeCurrent(gl.display, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
    eglDestroyContext(gl.display, gl.context);
}

#endif
