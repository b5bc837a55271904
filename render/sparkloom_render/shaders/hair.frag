#include "stage.glsl"
#include "lights.glsl"
#include "finish.glsl"
#include "garment.glsl"

in vec4 shade;

void main() {
    give(shade.rgb, shade.a);
}
