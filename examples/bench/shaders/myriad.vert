#include "shade.glsl"

void main() {
    MyrInstance instance = myr_instance();
    vec3 local = position;
#ifdef THINNED
    vec4 thinning = myr_thinning(instance);
    local *= thinning.xyz;
    local.x *= thinning.w;
#endif
    shade(myr_position(instance, local), myr_normal(instance, normal), instance.color.rgb);
}
