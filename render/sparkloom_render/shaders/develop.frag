#include "srgb.glsl"

uniform sampler2D picture;
flat in vec3 background_light;
out vec4 colour;

// Rounded here because drivers disagree on whether a half is 127 or 128.
float to_byte(float alpha) {
    return floor(alpha * 255.0 + 0.5) / 255.0;
}

void main() {
    vec4 light = clamp(texelFetch(picture, ivec2(gl_FragCoord.xy), 0), 0.0, 1.0);
#if defined(OPAQUE)
    colour = vec4(linear_to_srgb(light.rgb + (1.0 - light.a) * background_light), 1.0);
#elif defined(PREMULTIPLIED)
    colour = vec4(linear_to_srgb(light.rgb), to_byte(light.a));
#elif defined(STRAIGHT)
    // Straight alpha cannot add light without hiding, so glow takes the least alpha that can carry it.
    float alpha = max(light.a, brightest(light.rgb));
    colour = to_byte(alpha) > 0.0 ? vec4(linear_to_srgb(light.rgb / alpha), to_byte(alpha)) : vec4(0.0);
#endif
}
