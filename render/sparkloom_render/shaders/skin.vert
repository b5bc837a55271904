#include "stage.glsl"

layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 corner_normal;
layout(location = 2) in vec4 corner_paint;
layout(location = 3) in vec2 corner_uv;
layout(location = 4) in vec3 corner_grain;

out vec3 point, normal, grain_point;
out vec4 paint;
out vec2 uv;

void main() {
    point = corner;
    normal = corner_normal;
    paint = corner_paint;
    uv = corner_uv;
    grain_point = corner_grain;
    gl_Position = world_to_clip * vec4(point, 1.0);
}
