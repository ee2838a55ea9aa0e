#include "shade.glsl"
layout(location = 4) in mat4 matrix;
layout(location = 8) in vec4 albedo;

void main() {
    shade((matrix * vec4(position, 1.0)).xyz, normalize(mat3(matrix) * normal), albedo.rgb);
}
