#include "tiles.glsl"
