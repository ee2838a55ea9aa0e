void main() {
    emit(position, normal, color.rgb);
}
