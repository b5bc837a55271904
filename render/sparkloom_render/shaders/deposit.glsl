// The end of every painter's fragment shader. Drawing and picking share it, so they agree on shapes.

#include "srgb.glsl"

flat in vec4 paint;

#ifdef PICKING

const float FAINTEST_EDGE = 0.02;
const float FAINTEST_PAINT = 0.001;  // in linear light: about three steps of sRGB above black

uniform int painter;
flat in int row;
out ivec4 identity;

void deposit(float coverage) {
    if (coverage < FAINTEST_EDGE || coverage * max(brightest(paint.rgb), paint.a) < FAINTEST_PAINT) discard;
    identity = ivec4(painter, row, 0, 0);
}

#else

out vec4 light;

void deposit(float coverage) {
    light = paint * coverage;
}

#endif
