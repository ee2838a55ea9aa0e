// MYR_GLSL_FRAGMENT: see docs/shaders.md.

// The two LODs of a cross-fade keep opposite pixels. The pattern is interleaved gradient noise
// (Jimenez, 2014); `offset`, from 0 to 1, shifts it for TAA.
bool myr_faded_out(float fade, float offset) {
    float noise = fract(52.9829189 * fract(dot(gl_FragCoord.xy, vec2(0.06711056, 0.00583715))) + offset);
    // Both compare with the same number: the outgoing fade is the incoming one less 1.
    float level = round((fade < 0.0 ? fade + 1.0 : fade) * 127.0) / 127.0;
    return (noise < level) == (fade < 0.0);
}

bool myr_faded_out(float fade) {
    return myr_faded_out(fade, 0.0);
}
