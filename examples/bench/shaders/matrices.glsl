struct Instance {
    mat4 matrix;
    vec3 color;
    uint model;
};
layout(std430, binding = 0) readonly buffer Instances { Instance instances[]; };
