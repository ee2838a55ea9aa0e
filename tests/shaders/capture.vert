layout(location = 0) in vec3 position;
flat out uvec4 names;
flat out uvec2 indices;
out vec3 world, previous, normal;
out vec4 tangent, color, thinning;
out vec2 signs;

void main() {
    MyrInstance instance = myr_instance();
    names = uvec4(instance.pick.x, instance.id, instance.set_number, instance.part_number);
    indices = uvec2(instance.lod, instance.vertex);
    world = myr_position(instance, position);
    previous = myr_previous_position(instance, position);
    normal = myr_normal(instance, normalize(vec3(1.0, 1.0, 0.0)));
    tangent = myr_tangent(instance, vec4(1.0, -1.0, 0.0, 1.0));
    color = instance.color;
    thinning = myr_thinning(instance);
    signs = vec2(instance.fade, instance.mirror);
    gl_Position = vec4(0.0);
}
