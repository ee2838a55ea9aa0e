// Blends with where the pixel was, held to the colours that are around it now.
layout(binding = 0) uniform sampler2D current;
layout(binding = 1) uniform sampler2D motion;
layout(binding = 2) uniform sampler2D history;
layout(location = 0) uniform float keep;
in vec2 uv;
out vec4 result;

void main() {
    vec4 least = vec4(1.0), most = vec4(0.0);
    for (int k = 0; k < 9; k++) {
        vec4 near = texture(current, uv + vec2(k % 3 - 1, k / 3 - 1) / vec2(textureSize(current, 0)));
        least = min(least, near);
        most = max(most, near);
    }
    result = mix(texture(current, uv), clamp(texture(history, uv - texture(motion, uv).xy), least, most), keep);
}
