layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 0) uniform mat4 view;
layout(location = 1) uniform mat4 projection;
out vec3 color;
flat out float fade;

// A set's number is how far it sways, in hundredths.
void main() {
    MyrInstance instance = myr_instance();
    vec4 thinning = myr_thinning(instance);
    vec3 world = myr_position(instance, position * thinning.xyz * thinning.w);
    world += float(instance.set_number) * 0.01 * vec3(-cos(float(instance.id)), sin(float(instance.id)), 0.0);
    gl_Position = projection * (view * vec4(world, 1.0));
    color = instance.color.rgb * (0.5 + 0.5 * myr_normal(instance, normal).z);
    fade = instance.fade;
}
