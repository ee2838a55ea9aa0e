struct Look {
    vec3 color;
    uint model;
};
layout(std430, binding = 0) readonly buffer Matrices { mat4 matrices[]; };
layout(std430, binding = 4) readonly buffer Looks { Look looks[]; };
