#include "shade.glsl"

void main() {
    shade(position, normal, vec3(0.4, 0.35, 0.25));
}
