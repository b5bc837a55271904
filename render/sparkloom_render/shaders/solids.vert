// A piece of scenery, or one model for each particle.

#include "stage.glsl"

layout(location = 0) in vec3 vertex;
layout(location = 1) in vec3 vertex_normal;

out vec3 point, normal, grain_point;
flat out vec4 paint;
flat out ivec2 picked;

#ifdef PARTICLES
#include "table.glsl"

uniform int run_number;
uniform vec3 scale;
uniform float variety;

void main() {
    int row = gl_InstanceID;
    vec3 chance = three_columns(AT_CHANCE, row);
    mat2 spin = turned(column(AT_ROTATION, row));
    mat3 axes = mat3(spin[0].x, 0.0, -spin[0].y, 0.0, 1.0, 0.0, -spin[1].x, 0.0, spin[1].y);
    if (whole(FACING) == FACING_VELOCITY) {
        axes = frame_along(unit_or(three_columns(AT_VELOCITY, row), vec3(0.0, 1.0, 0.0))) * axes;
    } else if (whole(FACING) == FACING_TUMBLE) {
        vec3 pole = unit_or(chance, vec3(0.0, 1.0, 0.0)), start = unit_or(fract(chance * 57.0) - 0.5, pole);
        axes = frame_along(pole) * axes * frame_along(start);
    }
    vec3 stretch = scale * exp2(variety * (2.0 * fract(chance * 131.0) - 1.0));
    vec3 local = vertex * stretch * max(column(AT_SIZE, row), 0.0);
    point = three_columns(AT_POSITION, row) + axes * local;
    normal = axes * (vertex_normal / stretch);
    grain_point = local + 20.0 * chance * length(scale);
    vec4 colour = colour_of(row);
    paint = vec4(srgb_to_linear(max(colour.rgb, 0.0)) * intensity_of(row), colour.a);
    picked = ivec2(run_number, row);
    gl_Position = colour.a > 0.0 ? world_to_clip * vec4(point, 1.0) : OUT_OF_SIGHT;
}
#else
uniform vec3 position, scale, colour, grain_origin;
uniform mat3 axes;

void main() {
    point = position + axes * (vertex * scale);
    normal = axes * (vertex_normal / scale);
    grain_point = (point - grain_origin) * axes;
    paint = vec4(colour, 1.0);
    picked = ivec2(-1);
    gl_Position = world_to_clip * vec4(point, 1.0);
}
#endif
