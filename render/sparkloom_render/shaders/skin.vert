// Cloth, bodies, tubes and links come ready made. Hair is a line, which is widened here.

#include "stage.glsl"

layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 corner_normal;  // for hair, the way along it
layout(location = 2) in vec4 corner_paint;
layout(location = 3) in vec2 corner_uv;      // for hair, its side and the share of the way to its tip
layout(location = 4) in vec3 corner_grain;   // for hair, its radius and its strand's number

out vec3 point, normal, grain_point;
out vec4 paint;
out vec2 uv;

#ifdef HAIR
const float THINNEST = 0.3;  // pixels of radius: any less would slip between the samples
uniform float spread, clump;

vec4 chances(uint strand, uint hair) {
    uvec4 bits = (strand * 64u + hair + 1u) * uvec4(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du, 0x27D4EB2Fu);
    bits = (bits ^ bits >> 15) * 0x2C1B3C6Du;
    bits = (bits ^ bits >> 12) * 0x297A2D39u;
    return vec4(bits >> 8) / 8388608.0 - 1.0;
}
#endif

void main() {
    point = corner;
    normal = corner_normal;
    paint = corner_paint;
    uv = corner_uv;
    grain_point = corner_grain;
#ifdef HAIR
    vec4 chance = chances(uint(corner_grain.y), uint(gl_InstanceID));
    float radius = corner_grain.x > 0.0 ? max(corner_grain.x, THINNEST * pixel_at(point)) : 0.0;
    if (gl_InstanceID > 0) {
        vec3 away = chance.xyz - normal * dot(chance.xyz, normal);
        point += away * spread * (1.0 - clump * uv.y);
        radius *= clamp((1.0 - 0.25 * fract(chance.x * 37.0) - uv.y) * 12.0, 0.0, 1.0);  // some end early
    }
    point += unit_or(cross(normal, towards_eye(point)), eye_right) * radius * uv.x;
    paint.rgb *= exp2(0.35 * chance.w);
    grain_point = chance.xyz;
#endif
    gl_Position = world_to_clip * vec4(point, 1.0);
}
