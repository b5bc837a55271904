#include "deposit.glsl"

noperspective in vec2 place;
flat in float radius;

void main() {
#ifdef TEXTURE_SQUARE
    vec2 inside = clamp((1.0 - abs(place)) * radius + 0.5, 0.0, 1.0);  // the share of this pixel
    deposit(inside.x * inside.y);
#else
    float falloff = max(1.0 - dot(place, place), 0.0);
    falloff *= falloff;
    deposit(falloff * falloff);  // steep in linear light, to look gentle in sRGB
#endif
}
