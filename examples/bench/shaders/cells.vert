#include "shade.glsl"
layout(std430, binding = 0) readonly buffer Positions { float positions[]; };
layout(std430, binding = 1) readonly buffer Visible { uint visible[]; };
layout(location = 4) in uint number;

void main() {
    uint index = PACK == 1u ? number : visible[number * PACK + uint(gl_VertexID) / 3u];
    vec3 root = vec3(positions[3u * index], positions[3u * index + 1u], positions[3u * index + 2u]);
    shade(root + position, normal, vec3(70.0, 200.0, 60.0) / 255.0);
}
