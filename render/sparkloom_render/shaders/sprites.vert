#include "particle.glsl"

const int POSITION = 0, COLOUR = 3, ALPHA = 6, SIZE = 7, ROTATION = 8;

// In pixels. A sprite under the smallest radius is drawn at that radius and dimmed to give the same light
// in all, so it cannot slip between pixel centres. The margin leaves room for a smoothed edge.
#ifdef TEXTURE_SQUARE
const float SMALLEST_RADIUS = 1.0, MARGIN = 0.5;
#else
const float SMALLEST_RADIUS = 1.75, MARGIN = 0.0;
#endif
const float LARGEST_RADIUS = 1e6;
const vec4 OUT_OF_SIGHT = vec4(2.0, 2.0, 2.0, 1.0);

noperspective out vec2 place;  // from -1 to 1 across the sprite
flat out float radius;

void main() {
    vec4 centre = world_to_clip * vec4(three_columns(POSITION), 1.0);
    float true_radius = min(0.5 * column(SIZE) * focal_length / centre.w, LARGEST_RADIUS);
    radius = max(true_radius, SMALLEST_RADIUS);
    float shrink = true_radius / radius;
    float alpha = min(column(ALPHA), 1.0) * shrink * shrink;
    set_paint(three_columns(COLOUR), alpha);

    place = quad_corner() * (1.0 + MARGIN / radius);
    vec2 offset = place * radius;
#ifndef TEXTURE_SOFT  // which looks the same at any angle
    float angle = radians(mod(column(ROTATION), 360.0));
    offset = mat2(cos(angle), sin(angle), -sin(angle), cos(angle)) * offset;
#endif

    // Each comparison is false for a value that is not a number.
    bool visible = centre.z > -centre.w && true_radius > 0.0 && alpha > 0.0;
    vec3 device = centre.xyz / centre.w + vec3(pixels_to_device(offset), 0.0);
    gl_Position = visible ? vec4(device, 1.0) : OUT_OF_SIGHT;
}
