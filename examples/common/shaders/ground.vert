// A tile that repeats is drawn nine times around the eye, the nearest first.
void main() {
    vec2 tile = vec2(gl_InstanceID % 3, gl_InstanceID / 3);
    vec2 shift = ground_period > 0.0 ? (round(eye.xz / ground_period) + mod(tile + 1.0, 3.0) - 1.0) * ground_period : vec2(0.0);
    emit(position + vec3(shift.x, 0.0, shift.y), normal, color.rgb);
}
