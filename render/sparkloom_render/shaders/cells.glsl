// What the passes of a liquid share. Its surface is worked out in cells, each several pixels wide.

uniform float cell;  // pixels across one
uniform vec2 cells;  // across and up the picture

const float FAR = 1e30;
// A drop's field is (1 - q²)² at a share q of its reach. The liquid's edge is where the sum passes EDGE.
const float RIM = 0.6, EDGE = (1.0 - RIM * RIM) * (1.0 - RIM * RIM);
const float SMALLEST_REACH = 1.5;  // in cells

// In metres.
float cell_at(float depth) {
    return cell * (orthographic ? 1.0 : max(depth, 1e-12)) / focal_length;
}

// The place, relative to the eye and along its axes, that is at a depth behind a pixel.
vec3 behind_pixel(vec2 pixel, float depth) {
    return vec3((pixel - 0.5 * picture_size) * cell_at(depth) / cell, -depth);
}
