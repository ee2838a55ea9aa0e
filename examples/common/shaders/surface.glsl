// What a demo's vertex shader hands to lit.frag.
#include "frame.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;
layout(location = 3) in vec4 color;

out Surface {
    vec3 world, normal, albedo;
    vec2 uv;
    flat float fade;
} surface;

// `albedo` is in sRGB.
void emit(vec3 world, vec3 world_normal, vec3 albedo) {
    gl_Position = clip * vec4(world, 1.0);
    surface.world = world;
    surface.normal = world_normal;
    surface.albedo = albedo * albedo;
    surface.uv = uv;
    surface.fade = 1.0;
}

#ifdef MYR_GLSL
// For an instance that the demo has moved `local` and `local_normal` of, and pushed by `offset`.
void emit(MyrInstance instance, vec3 local, vec3 local_normal, vec3 offset) {
    vec3 albedo = instance.color.rgb * color.rgb;
    if (lod_colors)
        albedo = 0.55 + 0.4 * cos(float(instance.lod) * 1.3 + vec3(0.0, -2.1, 2.1));
    emit(myr_position(instance, local) + offset, myr_normal(instance, local_normal), albedo);
    surface.fade = instance.fade;
}
#endif
