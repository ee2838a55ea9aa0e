#include "emit.glsl"

void main() {
    vec3 corner = vec3(gl_VertexID >> 1, 0.5, gl_VertexID & 1) * 2000.0 - 1000.0;
    emit(corner, corner, vec3(0.0, 1.0, 0.0), sqrt(vec3(0.1, 0.2, 0.03)));
}
