layout(binding = 0) uniform sampler2D colors;
layout(binding = 1) uniform sampler2D normals;
in vec2 uv;
out vec4 result;

void main() {
    vec4 surface = texture(colors, uv);
    float sun = max(dot(texture(normals, uv).xyz * 2.0 - 1.0, vec3(0.48, 0.8, 0.36)), 0.0);
    vec3 lit = surface.rgb * surface.rgb * (vec3(0.3, 0.36, 0.5) + sun * vec3(1.0, 0.95, 0.8));
    result = vec4(sqrt(mix(vec3(0.5, 0.65, 0.9), lit, surface.a)), 1.0);
}
