in vec3 color;
flat in float fade;
out vec4 result;

void main() {
    if (myr_faded_out(fade))
        discard;
    result = vec4(color, 1.0);
}
