#include "grass/ground.glsl"

layout(std140, binding = MYR_GRASS_BINDING) uniform MyrGrass {
    myr_gpu_grass myr_grass;
    myr_gpu_grass_light myr_light;
};
