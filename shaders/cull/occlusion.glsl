// Tests a box against the depth pyramid.
#include "cull/job.glsl"
#include "cull/pyramid_layout.glsl"

layout(std430, binding = MYR_BIND_PYRAMID) readonly buffer Pyramid { float pyramid[]; };

// Whether all that is drawn in these pixels is nearer than `depth`. Nine loads fly at a time.
bool covered(ivec2 first, ivec2 last, int level, float depth) {
    uvec2 size = uvec2(pass.width, pass.height);
    int start = int(pyramid_start(size, uint(level))), width = int(pyramid_width(size, uint(level)));
    first >>= level;
    last >>= level;
    for (int y = first.y; y <= last.y; y += 3) {
        for (int x = first.x; x <= last.x; x += 3) {
            float farthest = -2.0;
            for (int k = 0; k < 9; k++)
                farthest = max(farthest, pyramid[start + min(y + k / 3, last.y) * width + min(x + k % 3, last.x)]);
            if (farthest >= depth)
                return false;
        }
    }
    return true;
}

// `axes` reach from the centre to the faces, and the shape may lie `margin` beyond those.
bool occluded(vec3 center, mat3 axes, float margin, bool finely) {
    mat4 m = VIEW.to_pixels;
    vec4 middle = m * vec4(center, 1.0);
    vec4 a = m * vec4(axes[0], 0.0), b = m * vec4(axes[1], 0.0), c = m * vec4(axes[2], 0.0);
    vec3 extent = abs(center) + abs(axes[0]) + abs(axes[1]) + abs(axes[2]) + margin;
    vec4 rounding = (abs(m[0]) * extent.x + abs(m[1]) * extent.y + abs(m[2]) * extent.z + abs(m[3])) * MYR_ROUNDING;
    mat4 rows = transpose(m);
    float least_w = middle.w - abs(a.w) - abs(b.w) - abs(c.w) - margin * length(rows[3].xyz) - rounding.w;
    if (!(least_w > 0.0))
        return false;

    vec3 least = vec3(3e38), most = vec3(-3e38);
    for (int k = 0; k < 8; k++) {
        vec4 corner = middle + ((k & 1) != 0 ? a : -a) + ((k & 2) != 0 ? b : -b) + ((k & 4) != 0 ? c : -c);
        vec3 pixel = corner.xyz / corner.w;
        least = min(least, pixel);
        most = max(most, pixel);
    }
    // Moving a point by d changes f = x / w by exactly (row_x - f * row_w) . d / (its new w).
    vec3 slack = rounding.xyz + max(abs(least), abs(most)) * rounding.w;
    for (int k = 0; margin > 0.0 && k < 3; k++)
        slack[k] += margin * max(length(rows[k].xyz - least[k] * rows[3].xyz),
                                 length(rows[k].xyz - most[k] * rows[3].xyz));
    slack /= least_w;
    slack.xy += VIEW.guard + (pass.samples > 0u ? 0.5 : 0.0);

    // The pixels whose samples the box may cover. If there are none, it cannot be seen.
    vec2 size = vec2(pass.width, pass.height);
    ivec2 first = ivec2(clamp(ceil(least.xy - slack.xy - 0.5), vec2(0.0), size));
    ivec2 last = ivec2(clamp(floor(most.xy + slack.xy - 0.5), vec2(-1.0), size - 1.0));
    if (any(greaterThan(first, last)))
        return true;
    float depth = min(least.z - slack.z - uintBitsToFloat(pass.depth_step), VIEW.far_depth);
    int fit = findMSB(max(last.x - first.x, last.y - first.y));
    int coarse = clamp(fit, 1, int(MYR_PYRAMID_LEVELS)), fine = clamp(fit - 2, 1, coarse);
    return covered(first, last, coarse, depth) || (finely && fine < coarse && covered(first, last, fine, depth));
}
