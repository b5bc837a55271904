vec3 srgb_to_linear(vec3 colour) {
    vec3 curved = pow((colour + 0.055) / 1.055, vec3(2.4));
    return mix(curved, colour / 12.92, lessThanEqual(colour, vec3(0.04045)));
}

// For light from 0 to 1. The fit is within 0.011 / 255 of the power, and quicker in software.
vec3 linear_to_srgb(vec3 light) {
    vec3 root = sqrt(sqrt(light));
    vec3 curved = (((0.07885828 * root - 0.32938048) * root + 1.11735702) * root + 0.19803611) * root - 0.06484304;
    return mix(curved, light * 12.92, lessThanEqual(light, vec3(0.0031308)));
}

float brightest(vec3 light) {
    return max(light.r, max(light.g, light.b));
}

// Enough light overflows a half float.
vec3 finite(vec3 light) {
    return mix(vec3(6e4), max(light, 0.0), lessThan(light, vec3(6e4)));
}
