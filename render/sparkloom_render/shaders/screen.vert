#include "stage.glsl"

out vec2 screen;  // from 0 to 1, rightwards and upwards

void main() {
    screen = quad_corner(gl_VertexID) * 0.5 + 0.5;
    gl_Position = vec4(quad_corner(gl_VertexID), 0.0, 1.0);
}
