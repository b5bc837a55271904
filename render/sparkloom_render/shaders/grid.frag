#include "srgb.glsl"
#include "blending.glsl"

const vec3 DARK = vec3(0.005);  // about the default background
const vec3 LINE = vec3(0.1, 0.112, 0.145);  // linear light
const vec3 X_AXIS = vec3(0.3, 0.07, 0.075);
const vec3 Z_AXIS = vec3(0.06, 0.13, 0.36);
const float MINOR = 0.4;  // the strength of nine lines in ten

uniform float spacing;  // of the finest lines, in metres
uniform float fading;   // from 0 to 1 as the finest lines give way to the next

in vec2 ground;
in vec2 place;
out vec4 light;

vec2 line_profile(vec2 pixels_away) {
    return max(1.0 - pixels_away / 1.1, 0.0);
}

// Lines fade out before they crowd closely enough to shimmer.
float lines(float apart, vec2 pixels_per_metre) {
    vec2 cell = apart * pixels_per_metre;
    vec2 away = abs(fract(ground / apart + 0.5) - 0.5) * cell;
    vec2 strength = line_profile(away) * clamp((cell - 3.0) / 18.0, 0.0, 1.0);
    return max(strength.x, strength.y);
}

void main() {
    vec2 across = dFdx(ground), up = dFdy(ground);
    vec2 pixels_per_metre = inversesqrt(across * across + up * up + 1e-20);
    float fine = lines(spacing, pixels_per_metre) * MINOR * (1.0 - fading * fading) * (1.0 - fading);
    float middle = lines(10.0 * spacing, pixels_per_metre) * mix(1.0, MINOR, fading);
    float coarse = lines(100.0 * spacing, pixels_per_metre);
    vec2 axes = line_profile(abs(ground) * pixels_per_metre);
    vec3 colour = mix(mix(LINE * max(fine, max(middle, coarse)), X_AXIS, axes.y), Z_AXIS, axes.x);

    float haze = max(1.0 - length(place), 0.0);
    light = vec4(colour * haze * haze * haze, 0.0);
#ifdef SRGB
    light.rgb = held_as(DARK + light.rgb) - held_as(DARK);
#endif
}
