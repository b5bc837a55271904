// Smooths a liquid's depth and thickness along one axis, with a narrow-range filter (Truong and Yuksel, 2018).

#include "stage.glsl"
#include "cells.glsl"

uniform sampler2D source, colours;
uniform vec2 axis;
uniform float swell, smoothing, reach;

out vec4 smoothed;  // thickness, field, a drop's reach, and depth

const int TAPS = 4;  // on each side

vec4 read(ivec2 at) {
    at = clamp(at, ivec2(0), ivec2(cells) - 1);
    vec4 found = texelFetch(source, at, 0);
#ifdef FIRST  // a drop's faint skirt counts only where there is no core, so that it hides nothing
    if (found.w >= FAR) found.w = texelFetch(colours, at, 0).a;
#endif
    return found;
}

void main() {
    ivec2 here = ivec2(gl_FragCoord.xy);
    smoothed = read(here);
#ifdef FIRST  // the reach that gives this thickness for this field, as drops.vert has them
    float sizes = 0.5 * swell / RIM, wanted = smoothed.x / max(smoothed.y, 1e-20) * 1.0472 * sizes * sizes * sizes;
    smoothed.z = max(wanted, SMALLEST_REACH * cell_at(smoothed.w));
#endif
    float depth = smoothed.w, range = 2.0 * smoothed.z;
    float span = min(3.2 * smoothing * reach * smoothed.z / cell_at(depth), 40.0), stride = max(span / TAPS, 1.0);
    vec3 sum = vec3(smoothed.xw, 1.0);
    vec2 last_depths = vec2(depth);
    float open = float(depth < FAR);
    for (int tap = 1; tap <= TAPS; tap++) {
        float cells_away = floor(float(tap) * stride), share = cells_away / (span + stride);
        ivec2 step = ivec2(axis * cells_away);
        vec4 ahead = read(here + step), back = read(here - step);
        // Taps count in pairs, so that a slope stays a slope. Each is judged by the one before it.
        vec2 depths = vec2(ahead.w, back.w), jumps = abs(depths - last_depths);
        open *= clamp(2.0 - max(jumps.x, jumps.y) / range, 0.0, 1.0);
        float weight = max(1.0 - share * share, 0.0);
        weight *= weight * open;
        if (weight > 0.0) sum += weight * vec3(ahead.x + back.x, depths.x + depths.y, 2.0);
        last_depths = depths;
    }
    smoothed.xw = sum.xy / sum.z;
}
