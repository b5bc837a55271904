#include "stage.glsl"

const float MARGIN = 4.0;

uniform vec2 centre;  // pixels from the top left
uniform float radius;

out vec2 offset;

void main() {
    offset = quad_corner(gl_VertexID) * (radius + MARGIN);
    gl_Position = vec4((pixels_to_device(centre + offset) - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
