#include "matrices.glsl"
layout(local_size_x = 256) in;

struct Model {
    vec3 least;
    uint first_command;
    vec3 most;
    uint lod_count;
    float switches[8]; // errors; the first is the model's reach
};
struct Command {
    uint count, instance_count, first_index, base_vertex, base_instance;
};
#ifdef ATTRIBUTES
struct Entry {
    mat4 matrix;
    vec4 color;
};
#define ENTRY Entry(matrix, vec4(looks[index].color, 1.0))
#else
#define Entry uint
#define ENTRY index
#endif
layout(std430, binding = 1) writeonly buffer Visible { Entry visible[]; };
layout(std430, binding = 2) buffer Commands { Command commands[]; };
layout(std430, binding = 3) readonly buffer Models { Model models[]; };
layout(location = 0) uniform mat4 clip;
layout(location = 1) uniform uint count;
layout(location = 2) uniform vec4 eye; // w: pixels across one unit at distance 1

void main() {
    uint index = gl_GlobalInvocationID.x + gl_GlobalInvocationID.y * gl_NumWorkGroups.x * 256u;
    if (index >= count)
        return;
    mat4 matrix = matrices[index], to_clip = clip * matrix;
    uint model = MANY_MODELS ? looks[index].model : 0u, outside = 63u;
    vec3 least = models[model].least, most = models[model].most;
    for (int k = 0; k < 8; k++) {
        vec4 p = to_clip * vec4(mix(least, most, bvec3(k & 1, k & 2, k & 4)), 1.0);
        outside &= uint(p.x < -p.w) | uint(p.x > p.w) << 1 | uint(p.y < -p.w) << 2 |
                   uint(p.y > p.w) << 3 | uint(p.z < -p.w) << 4 | uint(p.z > p.w) << 5;
    }
    if (outside != 0u)
        return;
    uint command = MANY_MODELS ? models[model].first_command : 0u;
    float away = distance(matrix[3].xyz, eye.xyz) / length(matrix[0].xyz) * 0.95 - models[model].switches[0];
    for (uint lod = 1u; MANY_MODELS && lod < models[model].lod_count; lod++)
        command += uint(away >= models[model].switches[lod] * eye.w);
    visible[commands[command].base_instance + atomicAdd(commands[command].instance_count, 1u)] = ENTRY;
}
