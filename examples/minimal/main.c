#include <glad/gl.h>

#include <GLFW/glfw3.h>
#include <cglm/cglm.h>
#include <myriad/myriad.h>
#include <stdio.h>
#include <stdlib.h>

enum { SIDE = 1000 };

static const char *vertex_source =
    "layout(location = 0) in vec3 position;\n"
    "layout(location = 0) uniform mat4 view;\n"
    "layout(location = 1) uniform mat4 projection;\n"
    "out float light;\n"
    "void main() {\n"
    "    MyrInstance rock = myr_instance();\n"
    "    gl_Position = projection * view * vec4(myr_position(rock, position), 1.0);\n"
    "    light = 0.6 + 0.4 * myr_normal(rock, position).y;\n"
    "}\n";
static const char *fragment_source = "in float light; out vec4 color;\n"
                                     "void main() { color = light * vec4(0.9, 0.8, 0.6, 1.0); }\n";

static void stop(void *user, myr_result result, const char *message) {
    (void)user;
    (void)fprintf(stderr, "%s: %s\n", myr_result_name(result), message);
    exit(1);
}

static void attach(GLuint program, GLenum stage, const char *library, const char *source) {
    const GLuint shader = glCreateShader(stage);
    glShaderSource(shader, 3, (const char *[]){"#version 430\n", library, source}, NULL);
    glCompileShader(shader);
    glAttachShader(program, shader);
}

int main(void) {
    glfwInit();
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    GLFWwindow *window = glfwCreateWindow(960, 540, "minimal", NULL, NULL);
    if (!window)
        stop(NULL, MYR_ERROR_GL_VERSION, "This example needs a display and OpenGL 4.3.");
    glfwMakeContextCurrent(window);
    glfwSetInputMode(window, GLFW_STICKY_KEYS, GLFW_TRUE);
    gladLoadGL(glfwGetProcAddress);

    myr_context *myr;
    myr_context_create(&(myr_context_desc){glfwGetProcAddress, {.on_error = stop}}, &myr);

    const float corners[] = {0, 1, 0, 1, 0, 0, 0, 0, -1, -1, 0, 0, 0, 0, 1};
    const uint32_t indices[] = {0, 1, 2, 0, 2, 3, 0, 3, 4, 0, 4, 1};
    const myr_attribute position = {.location = 0, .components = 3, .data = corners};
    myr_model rock;
    myr_model_create(myr, &(myr_model_desc){.geometry = {&position, 1, 5, indices, 12}}, &rock);

    static vec3 places[SIDE * SIDE];
    for (int z = 0; z < SIDE; z++)
        for (int x = 0; x < SIDE; x++)
            glm_vec3_scale((vec3){(float)x - 500, 0, (float)z - 500}, 3, places[z * SIDE + x]);
    myr_set rocks;
    myr_set_create(myr, &(myr_set_desc){.model = rock}, &rocks);
    myr_set_add(myr, rocks, &(myr_instances){.count = SIDE * SIDE, .positions = {places}}, NULL);

    myr_view eye;
    myr_view_create(myr, NULL, &eye);
    const char *library;
    myr_glsl(myr, MYR_GLSL_VERTEX, &library);
    const GLuint program = glCreateProgram();
    attach(program, GL_VERTEX_SHADER, library, vertex_source);
    attach(program, GL_FRAGMENT_SHADER, "", fragment_source);
    glLinkProgram(program);
    glEnable(GL_DEPTH_TEST);

    while (!glfwWindowShouldClose(window) && !glfwGetKey(window, GLFW_KEY_ESCAPE)) {
        int width, height;
        mat4 view, projection;
        const float turn = 0.1f * (float)glfwGetTime();
        glfwGetFramebufferSize(window, &width, &height);
        glm_look((vec3){0, 12, 0}, (vec3){sinf(turn), -0.3f, cosf(turn)}, GLM_YUP, view);
        glm_perspective(1, (float)(width + 1) / (float)(height + 1), 0.3f, 300, projection);

        myr_frame_begin(myr, NULL);
        myr_cull(myr, &(myr_camera){eye, view[0], projection[0]}, 1);
        glViewport(0, 0, width, height);
        glClear(GL_COLOR_BUFFER_BIT | GL_DEPTH_BUFFER_BIT);
        glUseProgram(program);
        glUniformMatrix4fv(0, 1, GL_FALSE, view[0]);
        glUniformMatrix4fv(1, 1, GL_FALSE, projection[0]);
        myr_draw(myr, &(myr_draw_desc){.view = eye});
        glfwSwapBuffers(window);
        glfwPollEvents();
    }
    myr_context_destroy(myr);
    glfwTerminate();
    return 0;
}
