layout(local_size_x = 256) in;
layout(std430, binding = 0) readonly buffer Positions { float positions[]; };
layout(std430, binding = 1) writeonly buffer Visible { uint visible[]; };
layout(std430, binding = 2) buffer Command { uint command[5]; };
layout(location = 0) uniform mat4 clip;
layout(location = 1) uniform uvec2 run;
layout(location = 2) uniform vec4 slack; // how far a blade reaches from its root, in clip space

void main() {
    uint index = run.x + gl_GlobalInvocationID.x;
    if (index >= run.y)
        return;
    vec4 p = clip * vec4(positions[3u * index], positions[3u * index + 1u], positions[3u * index + 2u], 1.0);
    if (all(lessThanEqual(abs(p.xyz), p.w + slack.xyz)))
        visible[atomicAdd(command[1], 1u)] = index;
}
