#include "frame.glsl"

out vec4 far_point;

void main() {
    gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0 - 1.0, 1.0, 1.0);
    far_point = to_world * vec4(gl_Position.xy, 0.9, 1.0);
}
