// The ball shoves cubes out of its way, and a damped spring draws each back to its place.
layout(local_size_x = 256) in;
layout(location = 0) uniform vec4 ball; // centre and radius
layout(location = 1) uniform float step;
layout(location = 2) uniform uint side;

MYR_DECLARE_CUSTOM(vec4); // velocity

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= myr_capacity())
        return;
    vec3 home = vec3(index % side, 0.0, index / side) - vec3(side, 0.0, side) / 2.0;
    MyrSlot cube = myr_read(index);
    if (cube.hidden) { // as every slot starts
        vec3 color = 0.62 + 0.33 * cos(float(index) / float(side) * 0.07 + float(index % side) * 0.02 + vec3(0.0, 2.1, 4.2));
        cube = MyrSlot(home, vec4(0.0, 0.0, 0.0, 1.0), vec3(0.8), vec4(color, 1.0), false);
        myr_set_count(myr_capacity());
    }
    vec3 velocity = myr_custom(index).xyz, away = cube.position - ball.xyz;
    float overlap = ball.w + 0.7 - length(away);
    if (overlap > 0.0) {
        vec3 outwards = normalize(away + vec3(0.0, 1e-3, 0.0));
        cube.position += outwards * overlap;
        velocity += (outwards + vec3(0.0, 0.5 + float(myr_hash(index) & 255u) / 255.0, 0.0)) * min(overlap, 1.0) * 14.0;
    }
    velocity = (velocity + (home - cube.position) * step * 1.2) * exp(-1.6 * step);
    cube.position += velocity * step;
    cube.rotation = normalize(vec4(cross(vec3(0.0, 1.0, 0.0), cube.position - home) * 0.4, 1.0));
    myr_custom(index).xyz = velocity;
    myr_write(index, cube);
}
