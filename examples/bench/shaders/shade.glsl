// The shading that every method shares.
layout(location = 0) uniform mat4 clip;
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
out vec3 color;

void shade(vec3 world, vec3 unit_normal, vec3 albedo) {
    gl_Position = clip * vec4(world, 1.0);
    color = albedo * (0.35 + 0.65 * max(dot(unit_normal, vec3(0.36, 0.8, 0.48)), 0.0));
}
