in vec4 now, before;
in vec3 albedo, direction;
layout(location = 0) out vec4 color;
layout(location = 1) out vec4 normal;
layout(location = 2) out vec2 motion;

void main() {
    color = vec4(albedo, exp(-now.w / 400.0)); // alpha is what the haze leaves
    normal = vec4(normalize(direction) * 0.5 + 0.5, 1.0);
    motion = 0.5 * (now.xy / now.w - before.xy / before.w);
}
