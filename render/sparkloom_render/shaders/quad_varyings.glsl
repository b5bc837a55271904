// What passes from quads.vert to quads.frag. Software GL pays for each, so only those in use exist.

#if defined(TRAILS) || defined(RIBBONS)
#define STRIPS
#endif

// `paint` is linear light, and how much of what lies behind is hidden.
// `place` runs from -1 to 1 across the quad. In a strip, x is also multiplied by the width z, so that it
// stays straight where the strip tapers, and w runs along the texture.
#ifdef STRIPS
PASS vec4 paint;
PASS vec4 place;
#else
flat PASS vec4 paint;
PASS vec2 place;
#endif

#if defined(MERGED) || defined(TEXTURED)
flat PASS int style;
#define is(flag) ((style & flag) != 0)
#else
#define is(flag) true
#endif

#ifdef STREAKS
flat PASS vec2 streak;  // half the length in radii, and the fade
#endif
#ifdef TEXTURED
flat PASS vec3 tile;  // its corner and side, in texels
#endif
#ifdef TILES_BLEND
flat PASS vec3 next_tile;  // its corner, and its share
#endif
#if defined(SOLIDS) || defined(LIQUID)
PASS vec2 depth;  // in metres, and the depth over which it fades
#endif
#ifdef LIT
PASS vec3 direct, ambient, towards_light;
#endif
#ifdef MOTION
PASS vec2 travel;  // right and down, in shares of the picture
#endif
#ifdef PICKING
flat PASS ivec2 picked;
#endif
