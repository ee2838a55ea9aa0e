#include "shade.glsl"
#include "matrices.glsl"
layout(location = 4) in uint index;

void main() {
    mat4 matrix = instances[index].matrix;
    shade((matrix * vec4(position, 1.0)).xyz, normalize(mat3(matrix) * normal), instances[index].color);
}
