// Each cube spins and circles its place. The model's bounds and the set's margin cover both.
void main() {
    MyrInstance cube = myr_instance();
    float phase = float(myr_hash(cube.id) & 1023u), angle = time * (0.2 + phase / 1024.0) + phase;
    mat3 spin = mat3(cos(angle), 0.0, -sin(angle), 0.0, 1.0, 0.0, sin(angle), 0.0, cos(angle));
    emit(cube, spin * position, spin * normal, ORBIT * spin[0]);
}
