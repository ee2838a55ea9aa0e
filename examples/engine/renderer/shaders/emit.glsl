layout(location = 0) uniform mat4 clip;
layout(location = 1) uniform mat4 previous_clip;
layout(location = 2) uniform vec2 jitter;
out vec4 now, before;
out vec3 albedo, direction;

void emit(vec3 position, vec3 previous_position, vec3 normal, vec3 color) {
    now = clip * vec4(position, 1.0);
    before = previous_clip * vec4(previous_position, 1.0);
    gl_Position = now + vec4(jitter * now.w, 0.0, 0.0);
    albedo = color;
    direction = normal;
}
