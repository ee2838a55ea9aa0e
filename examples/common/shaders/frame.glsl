layout(std140, binding = 1) uniform Frame {
    mat4 clip, to_world, shadow_matrices[4];
    vec4 shadow_texels;
    vec3 eye;
    float time;
    vec3 sun;
    float fog_distance;
    int cascade_count;
    bool lod_colors;
    float ground_period;
};
