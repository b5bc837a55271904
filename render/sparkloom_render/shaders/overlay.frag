#include "srgb.glsl"
#include "blending.glsl"

uniform sampler2D source;
out vec4 light;

void main() {
    light = texelFetch(source, ivec2(gl_FragCoord.xy), 0);
#ifdef FROM_LIGHT
    light = held_as(light);
#endif
}
