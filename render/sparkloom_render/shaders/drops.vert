#include "stage.glsl"
#include "table.glsl"
#include "cells.glsl"

uniform float swell, growth;
uniform vec2 weighing;  // the depth at which a drop's weight is 1, and the metres in which it halves

out vec2 place;
flat out vec4 drop;  // depth, reach, thickness at its middle, and weight
flat out vec3 colour;
flat out int row;

void main() {
    int turn = gl_InstanceID * QUADS_IN_INSTANCE + (gl_VertexID >> 2);
    row = min(turn, whole(ROWS) - 1);
    vec3 centre = three_columns(AT_POSITION, row);
    vec4 paint = colour_of(row);
    float size = max(column(AT_SIZE, row), 0.0) * growth * pow(clamp(paint.a, 1e-30, 1.0), 1.0 / 3.0);
    float depth = depth_of(centre), wanted = 0.5 * size * swell / RIM;
    float reach = max(wanted, SMALLEST_REACH * cell_at(depth));
    // Whatever its reach, a drop adds the volume of a cube of its size.
    drop = vec4(depth, reach, 3.0 * size * size * size / (3.14159 * reach * reach),
        exp2(clamp((weighing.x - depth) / weighing.y, -105.0, 105.0)));
    colour = srgb_to_linear(clamp(paint.rgb, 0.0, 4.0));
    place = quad_corner(gl_VertexID);
#ifdef PICKING
    reach *= 0.8;  // wider than a lone drop, since drops that are near each other have no gaps
#endif
    vec3 offset = (eye_right * place.x + eye_up * place.y) * reach;
    gl_Position = world_to_clip * vec4(centre + offset, 1.0);
#ifdef DRAWING  // the cells may overhang the picture's top and right
    gl_Position.xy = (gl_Position.xy + gl_Position.w) * picture_size / (cells * cell) - gl_Position.w;
#endif
    if (turn > row || wanted < 0.01 * reach) gl_Position = OUT_OF_SIGHT;
}
