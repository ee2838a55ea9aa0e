layout(std140, binding = 1) uniform Frame {
    mat4 clip, to_world, shadow_matrices[4];
    vec4 shadow_texels;
    vec3 eye;
    float time;
    vec3 sun;
    float fog_distance;
    bool shadows, lod_colors;
};
