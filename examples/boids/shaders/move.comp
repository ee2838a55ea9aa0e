#include "school.glsl"

layout(location = 0) uniform vec4 target; // and how far from it the school may spread
layout(location = 1) uniform float step;

vec3 steer(vec3 position, vec3 velocity) {
    vec3 center = vec3(0.0), heading = vec3(0.0), separation = vec3(0.0);
    float neighbours = 1e-3;
    for (int k = 0; k < 27; k++) {
        ivec3 at = cell_of(position) + ivec3(k % 3, k / 3 % 3, k / 9) - 1;
        Cell cell = cells[cell_index(at)];
        float count = float(cell.count), scale = 1.0 / (UNIT * max(count, 1.0));
        vec3 towards = vec3(at) * CELL_SIZE + vec3(cell.offsets[0], cell.offsets[1], cell.offsets[2]) * scale - position;
        float weight = count * max(1.0 - length(towards) / (1.5 * CELL_SIZE), 0.0);
        neighbours += weight;
        center += towards * weight;
        heading += vec3(cell.velocities[0], cell.velocities[1], cell.velocities[2]) * scale * weight;
        separation -= towards * weight / (0.3 + dot(towards, towards));
    }
    vec3 to_target = target.xyz - position;
    vec3 seeking = to_target / target.w * vec3(3.0, 7.0, 3.0) + 3.0 * cross(normalize(to_target + 1e-3), vec3(0.0, 1.0, 0.0));
    return 1.5 * (heading / neighbours - velocity) + 3.0 * center / neighbours + 0.7 * separation + seeking;
}

// Turns +Z along the velocity, with no roll.
vec4 facing(vec3 velocity) {
    vec2 halves = 0.5 * vec2(atan(velocity.x, velocity.z + 1e-9), -atan(velocity.y, length(velocity.xz)));
    vec2 s = sin(halves), c = cos(halves);
    return vec4(c.x * s.y, s.x * c.y, -s.x * s.y, c.x * c.y);
}

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index >= myr_count())
        return;
    MyrSlot fish = myr_read(index);
    vec4 state = myr_custom(index);
    vec3 velocity = state.xyz + steer(fish.position, state.xyz) * min(step, 0.1);
    float speed = clamp(length(velocity), 4.0, 9.0);
    velocity = normalize(velocity + 1e-6) * speed;
    fish.position += velocity * step;
    fish.rotation = facing(velocity);
    myr_custom(index) = vec4(velocity, mod(state.w + speed * 2.0 * step, 6.2831853));
    myr_write(index, fish);
}
