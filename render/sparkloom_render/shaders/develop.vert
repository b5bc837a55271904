#include "stage.glsl"
#include "srgb.glsl"

uniform vec3 background;
flat out vec3 background_light;

void main() {
    background_light = srgb_to_linear(background);
    gl_Position = vec4(quad_corner(), 0.0, 1.0);
}
