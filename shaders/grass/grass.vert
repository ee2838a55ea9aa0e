// The supplied shading, after blade.glsl. Blades are so narrow that it is done at the vertices.
out vec3 lit, shaded; // the colour in the sun and out of it
out vec4 shadow_at;
out vec2 uv;

// The first cascade that holds the whole tuft, with room to spare.
vec4 find_shadow(vec3 root, vec3 position) {
    for (uint c = 0u; c < myr_light.cascade_count; c++) {
        vec3 at = abs((myr_light.cascades[c] * vec4(root, 1.0)).xyz);
        if (max(max(at.x, at.y), at.z) < 0.8 || c + 1u == myr_light.cascade_count && max(max(at.x, at.y), at.z) < 0.98) {
            vec3 moved = position + myr_light.to_sun * myr_light.shadow_bias * exp2(float(c));
            return vec4((myr_light.cascades[c] * vec4(moved, 1.0)).xyz * 0.5 + 0.5, c).xywz;
        }
    }
    return vec4(-1.0);
}

void main() {
    MyrBlade blade = myr_blade();
    gl_Position = myr_light.clip * vec4(blade.position, 1.0);
    uv = blade.uv;
#ifdef LIT
    vec3 to_eye = myr_lod_eye() - blade.position, to_sun = myr_light.to_sun;
    float away = length(to_eye), detail = 1.0 - smoothstep(0.1, 0.9, away / myr_grass.distance);
    to_eye /= away;
    vec3 front = faceforward(blade.normal, -to_eye, blade.normal);
    vec3 normal = normalize(blade.ground_normal + front * 0.45 * detail);
    float through = max(-dot(front, to_sun), 0.0) * (0.25 + 0.75 * pow(max(-dot(to_eye, to_sun), 0.0), 2.0));
    float sheen = pow(abs(dot(normalize(front + blade.ground_normal * 0.6), normalize(to_eye + to_sun))), 14.0);
    vec3 direct = blade.color * (max(dot(normal, to_sun), 0.0) + vec3(0.8, 0.8, 0.25) * through * detail * uv.y) +
                  0.045 * sheen * detail * uv.y;
    float fog = myr_light.fog_distance > 0.0 ? min(away / myr_light.fog_distance, 1.0) : 0.0;
    fog = mix(0.2 * fog, 1.0, fog * fog * fog);
    shaded = mix(blade.color * myr_light.sky_color, myr_light.fog_color, fog);
    lit = shaded + direct * myr_light.sun_color * (1.0 - fog);
    shadow_at = find_shadow(blade.root, blade.position);
#endif
}
