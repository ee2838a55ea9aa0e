#include "emit.glsl"

void main() {
    MyrBlade blade = myr_blade();
    emit(blade.position, blade.previous_position, blade.ground_normal + 0.4 * blade.normal, sqrt(blade.color));
}
