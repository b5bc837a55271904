// A liquid's normals, from its smoothed depths. All but thickness is multiplied by the field, which fades to
// nothing outside the edge, so that the results can be filtered.

#include "stage.glsl"
#include "cells.glsl"

uniform sampler2D source, sums, colours;

layout(location = 0) out vec4 shape;  // the normal's lean from the line of sight, depth, and the field
layout(location = 1) out vec4 body;   // colour and thickness
layout(location = 2) out vec4 crest;  // how far it stands out from what is round it

ivec2 here;
vec4 middle;

// The step to the next cell, in metres, and the change in the field. It keeps to this side of any cliff.
vec4 step_along(ivec2 axis) {
    ivec2 last = ivec2(cells) - 1;
    vec4 ahead = texelFetch(source, min(here + axis, last), 0), back = texelFetch(source, max(here - axis, 0), 0);
    vec2 rises = vec2(ahead.w - middle.w, middle.w - back.w), trust = 1.0 / (abs(rises) + 0.3 * middle.z);
    float rise = clamp(dot(rises, trust * trust) / (dot(trust, trust) + 1e-30), -middle.z, middle.z);
    vec2 pixel = gl_FragCoord.xy * cell;
    vec3 step = behind_pixel(pixel + vec2(axis) * cell, middle.w + rise) - behind_pixel(pixel, middle.w);
    return vec4(step, ahead.y - back.y);
}

// 1 on a lone drop, and 0 on a plane however steep.
float prominence() {
    int away = int(1.2 * middle.z / cell_at(middle.w) + 1.0);
    ivec2 last = ivec2(cells) - 1;
    vec4 round_it = vec4(
        texelFetch(source, min(here + ivec2(away, 0), last), 0).w, texelFetch(source, max(here - ivec2(away, 0), 0), 0).w,
        texelFetch(source, min(here + ivec2(0, away), last), 0).w, texelFetch(source, max(here - ivec2(0, away), 0), 0).w);
    vec4 drops = clamp((round_it - middle.w) / middle.z, -3.0, 3.0);
    vec2 bulges = clamp(0.25 * (drops.xz + drops.yw), 0.0, 1.0);
    return mix(bulges.x * bulges.y, max(bulges.x, bulges.y), 0.25);
}

void main() {
    here = ivec2(gl_FragCoord.xy);
    middle = texelFetch(source, here, 0);
    vec4 across = step_along(ivec2(1, 0)), up = step_along(ivec2(0, 1));
    vec3 normal = unit_or(cross(across.xyz, up.xyz) / (middle.z * middle.z), vec3(0.0, 0.0, 1.0));
    vec3 view = orthographic ? vec3(0.0, 0.0, 1.0) : normalize(-behind_pixel(gl_FragCoord.xy * cell, 1.0));
    vec2 lean = normal.xy - view.xy * dot(normal, view);
    // Towards its outline the surface turns edge on.
    float edge = 1.0 - smoothstep(0.5 * EDGE, 0.9, middle.y), field = min(middle.y, 1.0);
    lean = mix(lean, -unit_or(vec3(across.w, up.w, 0.0), vec3(0.0)).xy, edge);
    vec3 colour = texelFetch(colours, here, 0).rgb / max(texelFetch(sums, here, 0).z, 1e-37);
    crest = vec4(field > 0.0 ? prominence() * field : 0.0);
    shape = field > 0.0 ? vec4(lean, middle.w, 1.0) * field : vec4(0.0);
    body = field > 0.0 ? vec4(min(colour, 30.0) * field, middle.x) : vec4(0.0);
}
