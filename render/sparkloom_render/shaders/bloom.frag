// Four bilinear taps, which halve or double a picture smoothly.

#include "srgb.glsl"
#include "blending.glsl"

uniform sampler2D source;
uniform vec2 reach;
uniform float threshold, weight;

in vec2 screen;
out vec4 light;

vec3 tap(float x, float y) {
    vec3 value = texture(source, screen + reach * vec2(x, y)).rgb;
#ifdef BRIGHT_ONLY
    value = light_of(value);
#endif
    return value;
}

void main() {
    vec3 mean = finite(0.25 * (tap(-1.0, -1.0) + tap(1.0, -1.0) + tap(-1.0, 1.0) + tap(1.0, 1.0)));
#ifdef BRIGHT_ONLY
    float square = brightest(mean) * brightest(mean);
    mean *= square / (square + threshold * threshold + 1e-12);
#endif
    light = vec4(mean * weight, 0.0);
}
