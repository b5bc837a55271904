#include "srgb.glsl"
#include "blending.glsl"

uniform vec3 bottom, top;  // sRGB
uniform sampler2D source;
uniform vec2 crop;  // the share of the image's width and height that shows

in vec2 screen;
out vec4 light;

void main() {
    light = vec4(held_from_srgb(mix(bottom, top, screen.y)), 1.0);
#ifdef IMAGE
    vec4 image = texture(source, 0.5 + (screen - 0.5) * crop * vec2(1.0, -1.0));
    light = image + light * (1.0 - image.a);
#endif
}
