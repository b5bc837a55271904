#include "srgb.glsl"
#include "blending.glsl"

uniform sampler2D source, bloom;
uniform float gain, bloom_gain;

in vec2 screen;
out vec4 colour;

// Rounded here because drivers disagree on whether a half is 127 or 128.
float to_byte(float alpha) {
    return floor(alpha * 255.0 + 0.5) / 255.0;
}

vec3 tone_mapped(vec3 light) {
#if defined(SOFT) || defined(FILMIC)
    light = finite(light);
    light += 0.05 * max(brightest(light) - 1.0, 0.0);  // as on film, very bright light of any colour is white
#endif
#if defined(SOFT)
    vec3 excess = max(light - 0.5, 0.0);
    return light - excess + 0.5 * (1.0 - exp(-2.0 * excess));
#elif defined(FILMIC)
    vec3 steep = pow(light, vec3(1.35));
    return steep / (steep + 0.36);
#elif defined(LINEAR)
    return finite(light);
#else
    return clamp(light, 0.0, 1.0);
#endif
}

// Blue at 1 layer, then cyan at 4, green at 16, yellow at 64, red at 256 and white at 1,024.
vec3 heat(float layers) {
    float level = 0.5 * log2(max(layers, 1.0));
    vec3 rise = clamp(level - vec3(2.0, 0.0, -1.0), 0.0, 1.0) - clamp(level - vec3(9.0, 3.0, 1.0), 0.0, 1.0);
    return layers < 0.5 ? vec3(0.0) : rise + clamp(level - 4.0, 0.0, 1.0);
}

vec4 developed(ivec2 pixel, vec3 glow) {
    vec4 light = texelFetch(source, pixel, 0);
#ifdef OVERDRAW
    return vec4(srgb_to_linear(min(heat(light.r), 1.0)), 1.0);
#elif defined(LINEAR)
    light = light_of(light);
    return vec4(tone_mapped(light.rgb * gain + glow), clamp(light.a, 0.0, 1.0));
#else
    return vec4(held_as(tone_mapped(light_of(light.rgb) * gain + glow)), clamp(light.a, 0.0, 1.0));
#endif
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec3 glow = vec3(0.0);
#ifdef BLOOM
    glow = texture(bloom, screen).rgb * bloom_gain;
#endif
    vec4 light = vec4(0.0);
    for (int each = 0; each < SCALE * SCALE; each++) {
        light += developed(SCALE * pixel + ivec2(each % SCALE, each / SCALE), glow) / float(SCALE * SCALE);
    }

#if defined(LINEAR) && defined(STRAIGHT)
    float alpha = max(light.a, min(brightest(light.rgb), 1.0));
    colour = alpha > 0.0 ? vec4(light.rgb / alpha, alpha) : vec4(0.0);
#elif defined(LINEAR)
    colour = light;
#elif defined(OPAQUE)
    colour = vec4(held_to_srgb(light.rgb), 1.0);
#elif defined(PREMULTIPLIED)
    colour = vec4(held_to_srgb(light.rgb), to_byte(light.a));
#elif defined(STRAIGHT)
    // Straight alpha cannot add light without hiding, so glow takes the least alpha that can carry it.
    float alpha = max(light.a, brightest(light.rgb));
    colour = to_byte(alpha) > 0.0 ? vec4(held_to_srgb(light.rgb / alpha), to_byte(alpha)) : vec4(0.0);
#endif
}
