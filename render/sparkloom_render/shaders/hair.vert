// Widens a line across the line of sight, and lights it. Hair is too thin to need lighting at each pixel.

#include "stage.glsl"
#include "lights.glsl"

layout(location = 0) in vec3 corner;
layout(location = 1) in vec3 along;
layout(location = 2) in vec4 paint;
layout(location = 3) in vec2 place;  // its side, and the share of the way to its tip
layout(location = 4) in vec2 strand;  // radius and number

uniform float spread, clump, gloss, glow;

out vec4 shade;

const float THINNEST = 0.3;  // pixels of radius: any less would slip between the samples

// From -1 to 1.
vec4 chances(uint strand_number, uint hair) {
    uvec4 bits = (strand_number * 64u + hair + 1u) * uvec4(0x9E3779B1u, 0x85EBCA77u, 0xC2B2AE3Du, 0x27D4EB2Fu);
    bits = (bits ^ bits >> 15) * 0x2C1B3C6Du;
    bits = (bits ^ bits >> 12) * 0x297A2D39u;
    return vec4(bits >> 8) / 8388608.0 - 1.0;
}

// After Kajiya and Kay: a fibre reflects light in a cone. One band comes from its skin, and one from within.
vec3 scattered(vec3 direction, vec3 view, vec3 albedo, float tilt) {
    float slant = dot(along, direction), sharpness = exp2(4.5 + 3.0 * gloss);
    vec2 off = dot(along, unit_or(direction + view, view)) + tilt + vec2(0.04, -0.12);
    vec2 shine = exp2(-off * off * sharpness * vec2(1.0, 0.25));
    return albedo * (0.15 + 0.55 * sqrt(max(1.0 - slant * slant, 0.0)) + gloss * shine.y) + 0.4 * gloss * shine.x;
}

void main() {
    vec3 point = corner, view = unit_or(towards_eye(point), eye_back);
    vec4 chance = chances(uint(strand.y), uint(gl_InstanceID));
    float radius = strand.x > 0.0 ? max(strand.x, THINNEST * pixel_at(point)) : 0.0;
    if (gl_InstanceID > 0) {
        point += (chance.xyz - along * dot(chance.xyz, along)) * spread * (1.0 - clump * place.y);
        radius *= clamp((1.0 - 0.25 * fract(chance.x * 37.0) - place.y) * 12.0, 0.0, 1.0);  // some end early
    }
    gl_Position = world_to_clip * vec4(point + unit_or(cross(along, view), eye_right) * radius * place.x, 1.0);

    float buried = mix(0.6, 1.0, smoothstep(0.0, 0.4, place.y)), tilt = 0.05 * chance.x;  // roots lie in shade
    vec3 albedo = paint.rgb * exp2(0.35 * chance.w) * buried;
    vec3 sum = albedo * (0.9 * ambient_light + glow);
    sum += sun_light * unshadowed(point, 2.0 * sun_direction) * scattered(sun_direction, view, albedo, tilt);
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 direction, arriving = lamp_light(lamp, point, direction);
        sum += arriving * scattered(direction, view, albedo, tilt);
    }
    shade = vec4(sum, paint.a);
}
