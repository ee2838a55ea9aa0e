#include "atmosphere.glsl"

in vec4 far_point;
out vec4 result;

void main() {
    vec3 direction = normalize(far_point.xyz / far_point.w - eye);
    vec2 at = direction.xz / (max(direction.y, 0.0) + 0.15) * 1.6 + time * 0.01;
    float cloud = 0.55 * value_noise(at) + 0.3 * value_noise(at * 2.7) + 0.15 * value_noise(at * 7.1);
    float cover = smoothstep(0.52, 0.8, cloud) * smoothstep(0.04, 0.25, direction.y);
    vec3 disc = SUNLIGHT * 4.0 * smoothstep(0.9993, 0.9998, dot(direction, sun));
    result = to_screen(mix(sky_color(direction) + disc, vec3(1.9, 1.85, 1.8), cover));
}
