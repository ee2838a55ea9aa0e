void main() {
    emit(myr_instance(), position, normal, vec3(0.0));
}
