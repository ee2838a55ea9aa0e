layout(location = 0) uniform mat4 clip;
layout(location = 0) in vec3 position;
layout(location = 1) in vec4 color;
out vec4 tint;

void main() {
    gl_Position = clip * vec4(position, 1.0);
    tint = color;
}
