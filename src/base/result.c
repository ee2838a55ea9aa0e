#include "base/env.h"

typedef struct result_text {
    const char *name, *advice;
} result_text;

#define RESULT(name, advice) [name] = {#name, advice}

static const result_text texts[] = {
    RESULT(MYR_OK, "The call succeeded."),
    RESULT(MYR_ERROR_ARGUMENT, "Give every required argument, and fields that agree."),
    RESULT(MYR_ERROR_NOT_FINITE, "Give finite numbers, with no NaN or infinity."),
    RESULT(MYR_ERROR_HANDLE, "Use a handle that this owner made and has not destroyed."),
    RESULT(MYR_ERROR_RANGE, "Keep indices and values within their documented range."),
    RESULT(MYR_ERROR_LIMIT, "Ask for less: see the MYR_MAX_ constants and docs/limits.md."),
    RESULT(MYR_ERROR_FORMAT, "Store such transforms in a more general myr_format."),
    RESULT(MYR_ERROR_ORDER, "Begin a frame, then cull, then draw."),
    RESULT(MYR_ERROR_IN_USE, "Destroy what uses the object first."),
    RESULT(MYR_ERROR_GPU_WRITTEN, "Read and change a GPU-written set in a compute shader."),
    RESULT(MYR_ERROR_CUSTOM_STRIDE, "Pad the C struct to the std430 stride of the shader's."),
    RESULT(MYR_ERROR_GL_STATE, "Make GL's state agree with the camera and the call."),
    RESULT(MYR_ERROR_GL_VERSION, "Make an OpenGL 4.3 or later context current first."),
    RESULT(MYR_ERROR_VERTEX_STORAGE, "Use attribute mode: see myr_view_desc.attributes."),
    RESULT(MYR_ERROR_SHADER, "Update the graphics driver, and report the message."),
    RESULT(MYR_ERROR_MEMORY, "Free some memory, or ask for less."),
    RESULT(MYR_ERROR_GPU_MEMORY, "Free some GPU memory, or use a smaller format."),
};

static result_text text_of(myr_result result) {
    if ((size_t)result < MYR_COUNT_OF(texts))
        return texts[result];
    return (result_text){"(not a myr_result)", "Pass a value that Myriad returned."};
}

const char *myr_result_name(myr_result result) {
    return text_of(result).name;
}

const char *myr_result_advice(myr_result result) {
    return text_of(result).advice;
}
