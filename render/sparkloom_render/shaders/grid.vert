#include "stage.glsl"

uniform vec2 centre;
uniform float radius;

out vec2 ground;  // world x and z
out vec2 place;   // from -1 to 1 across the patch of ground

void main() {
    place = quad_corner(gl_VertexID);
    ground = centre + place * radius;
    gl_Position = world_to_clip * vec4(ground.x, 0.0, ground.y, 1.0);
}
