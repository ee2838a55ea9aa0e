// myr_map_brush on a texture, as src/vegetation/map.c does it on an array.
#include "grass/ground.glsl"

layout(local_size_x = 8, local_size_y = 8) in;
layout(std140, binding = 0) uniform Brush { myr_gpu_brush brush; };
layout(binding = 0) uniform sampler2D before;
layout(binding = 0) writeonly uniform image2D after;

void main() {
    ivec2 texel = brush.first.xy + ivec2(gl_GlobalInvocationID.xy);
    vec2 offset = (vec2(texel) - vec2(brush.center_x, brush.center_y)) * vec2(brush.per_x, brush.per_y);
    float inside = max(1.0 - dot(offset, offset), 0.0);
    if (all(lessThanEqual(texel, brush.last.xy)))
        imageStore(after, texel, mix(texelFetch(before, texel, 0), brush.value, brush.strength * inside * inside));
}
