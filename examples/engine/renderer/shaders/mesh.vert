#include "emit.glsl"
layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;

void main() {
    MyrInstance i = myr_instance();
    emit(myr_position(i, position), myr_previous_position(i, position), myr_normal(i, normal), i.color.rgb);
}
