#include "grass/block.glsl"

layout(binding = MYR_UNIT_2) uniform sampler2D card;
in vec2 uv;

#ifdef LIT
in vec3 lit, shaded;
in vec4 shadow_at;
layout(location = 0) out vec4 result;
#endif

#ifdef SHADOWED
layout(binding = MYR_UNIT_3) uniform sampler2DArrayShadow shadow_map;
#define SUNLIT (shadow_at.z < 0.0 ? 1.0 : textureGrad(shadow_map, shadow_at, vec2(0.0), vec2(0.0)))
#else
#define SUNLIT 1.0
#endif

void main() {
    vec4 texel = MYR_GRASS_KIND == MYR_BLADES ? vec4(1.0) : texture(card, uv);
    if (MYR_GRASS_KIND != MYR_BLADES && texel.a < 0.4)
        discard;
#ifdef LIT
    vec3 color = texel.rgb * mix(shaded, lit, SUNLIT);
    result = vec4(myr_light.exposure > 0.0 ? sqrt(1.0 - exp(-myr_light.exposure * max(color, 0.0))) : color, 1.0);
#endif
}
