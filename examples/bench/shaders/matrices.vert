#include "shade.glsl"
#include "matrices.glsl"
#if DRAWS > 1
layout(location = 4) in uint index;
#else
layout(std430, binding = 1) readonly buffer Visible { uint visible[]; };
#define index (ALL ? uint(gl_InstanceID) : visible[gl_InstanceID])
#endif

void main() {
    mat4 matrix = matrices[index];
    shade((matrix * vec4(position, 1.0)).xyz, normalize(mat3(matrix) * normal), looks[index].color);
}
