#include "stage.glsl"
#include "cells.glsl"

in vec2 place;
flat in vec4 drop;
flat in vec3 colour;
flat in int row;

uniform int run_number;

#ifdef PICKING
out ivec4 identity;
#else
layout(location = 0) out vec4 sums;     // of thickness, field and weight; and the least depth of a drop's core
layout(location = 1) out vec4 colours;  // by weight, so that the nearest drops count most; and the least of any part
#endif

void main() {
    float inside = 1.0 - dot(place, place), field = inside * inside;
#if defined(OVERDRAW)
    sums = vec4(1.0, 0.0, 0.0, 0.0);
#else
    if (inside <= 0.0) discard;
#if defined(PICKING)
    identity = ivec4(run_number, row, 0, 0);
#else
    float weight = drop.w * field;
    float depth = drop.x - drop.y * (sqrt(inside) - (1.0 - RIM));
    sums = vec4(drop.z * field, field, weight, field > 0.7 * EDGE ? depth : FAR);
    colours = vec4(colour * weight, depth);
#endif
#endif
}
