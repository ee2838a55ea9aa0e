#include "atmosphere.glsl"

#ifndef METALLIC
#define METALLIC 0.0
#endif

in Surface {
    vec3 world, normal, albedo;
    vec2 uv;
    flat float fade;
} surface;
layout(binding = 0) uniform sampler2D image;
out vec4 result;

vec3 shade(vec3 albedo) {
    vec3 normal = normalize(surface.normal), to_eye = normalize(eye - surface.world);
    float facing = dot(normal, sun);
#ifdef TRANSLUCENT
    facing = 0.7 * max(facing, 0.0) + 0.3;
#endif
    vec3 direct = facing > 0.0 ? SUNLIGHT * facing * sunlit(surface.world, normal) : vec3(0.0);
    vec3 ambient = mix(vec3(0.22, 0.2, 0.14), SKYLIGHT, normal.y * 0.5 + 0.5);
    vec3 light = albedo * (1.0 - METALLIC) * (direct * 0.6 + ambient);
#ifdef SMOOTHNESS
    // GGX with Kelemen's visibility and Schlick's Fresnel; the sky stands in for all reflections.
    float alpha = (1.0 - SMOOTHNESS) * (1.0 - SMOOTHNESS);
    vec3 halfway = normalize(to_eye + sun), mirrored = reflect(-to_eye, normal);
    float lobe = pow(max(dot(normal, halfway), 0.0), 2.0) * (alpha * alpha - 1.0) + 1.0;
    vec3 tint = mix(mix(vec3(0.04), albedo, METALLIC), vec3(SMOOTHNESS), pow(1.0 - abs(dot(normal, to_eye)), 5.0));
    light += tint * direct * 0.15 * alpha * alpha / (lobe * lobe * max(pow(dot(sun, halfway), 2.0), 0.1));
    light += tint * sky_color(mirrored) * smoothstep(-1.2, 0.3, mirrored.y);
#endif
    return light;
}

void main() {
    vec3 albedo = surface.albedo;
#ifdef FADING
    if (myr_faded_out(surface.fade))
        discard;
#endif
#if defined(TEXTURED) || defined(CUT_OUT)
    vec4 texel = texture(image, surface.uv);
    albedo *= texel.rgb * texel.rgb;
#endif
#ifdef CUT_OUT
    if (texel.a < 0.4)
        discard;
#endif
#ifdef UNDER_GRASS
    albedo *= mix(0.35, 1.0, smoothstep(8.0, 70.0, distance(eye, surface.world)));
#endif
#ifdef MOTTLED
    float patches = value_noise(surface.world.xz * 0.07) * 0.6 + value_noise(surface.world.xz * 0.9) * 0.4;
    albedo *= mix(vec3(0.09, 0.17, 0.04), vec3(0.24, 0.27, 0.08), patches);
#endif
#ifndef SHADOW
    vec4 fog = fog_at(surface.world);
    result = to_screen(mix(shade(albedo), fog.rgb, fog.a));
#endif
}
