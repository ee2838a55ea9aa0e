// Crowns lean with the wind, and leaves flutter; a rock's set number is 0 and it does neither.
void main() {
    MyrInstance tree = myr_instance();
    float gust = sin(time * 1.1 + dot(tree.position.xz, vec2(0.11, 0.07))) * min(position.y * position.y / 100.0, 1.0);
    vec3 sway = vec3(0.2, 0.0, 0.1) * gust;
#ifdef CUT_OUT
    sway += 0.04 * sin(time * vec3(4.0, 5.0, 3.0) + position.yzx * 3.0);
#endif
    vec4 thinning = myr_thinning(tree);
    emit(tree, position * thinning.xyz * thinning.w, normal, sway * float(tree.set_number));
}
