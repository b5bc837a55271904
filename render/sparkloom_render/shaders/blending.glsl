// The picture holds linear light or, with SRGB, encoded colours, which then blend as in a 2D engine.

#ifdef SRGB
// Above white both run on in a straight line, or a dense pile would decode to a blinding light.
vec3 light_of(vec3 held) {
    return srgb_to_linear(clamp(held, 0.0, 1.0)) + max(held - 1.0, 0.0);
}

vec3 held_as(vec3 light) {
    return linear_to_srgb(clamp(light, 0.0, 1.0)) + max(light - 1.0, 0.0);
}

// No alpha is right over every background in both spaces. These are right over black and over white.
vec4 light_of(vec4 held) {
    vec3 ends = light_of(brightest(held.rgb) + vec3(0.0, 1.0 - held.a, 0.0));
    return vec4(light_of(held.rgb), held.a > 0.0 ? clamp(1.0 - (ends.y - ends.x), 0.0, 1.0) : 0.0);
}

vec4 held_as(vec4 light) {
    vec3 ends = held_as(brightest(light.rgb) + vec3(0.0, 1.0 - light.a, 0.0));
    return vec4(held_as(light.rgb), light.a > 0.0 ? clamp(1.0 - (ends.y - ends.x), 0.0, 1.0) : 0.0);
}

#define held_from_srgb(colour) (colour)
#define held_to_srgb(held) (held)
#else
#define light_of(held) (held)
#define held_as(light) (light)
#define held_from_srgb(colour) srgb_to_linear(colour)
#define held_to_srgb(held) linear_to_srgb(held)
#endif
