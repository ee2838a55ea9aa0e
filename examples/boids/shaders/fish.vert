MYR_DECLARE_CUSTOM(vec4);

// A wave runs down the body and grows towards the tail, which is at -Z.
void main() {
    MyrInstance fish = myr_instance();
    float along = 0.5 - position.z, wave = myr_custom(fish).w - 4.0 * along;
    vec3 local = position + vec3(TAIL_SWAY * along * along * sin(wave), 0.0, 0.0);
    emit(fish, local, normal + vec3(0.0, 0.0, normal.x * along * cos(wave) * 0.5), vec3(0.0));
}
