// Drawing and picking share this, so they agree on shapes.

#define PASS in
#include "srgb.glsl"
#include "blending.glsl"
#include "quad_varyings.glsl"

#ifdef PICKING
const float FAINTEST_EDGE = 0.02;
const float FAINTEST_PAINT = 0.001;  // in linear light: about three steps of sRGB above black
out ivec4 identity;
#else
layout(location = 0, index = 0) out vec4 light;
#ifdef MULTIPLY
layout(location = 0, index = 1) out vec4 hidden;  // for each channel
#endif
#endif

uniform sampler2D atlas, solid_depths, liquid_depths;
uniform bool behind_liquid;  // whether to draw only what is, or only what is not
uniform vec2 atlas_size;

vec2 change_per_pixel(vec2 value) {
    vec2 across = dFdx(value), up = dFdy(value);
    return sqrt(across * across + up * up) + 1e-9;
}

#ifdef TEXTURED
const float MOST_READS = 16.0;

vec4 read_tiles_at(vec2 uv, float texels) {
    float level = clamp(log2(texels), 0.0, log2(tile.z));
    if (is(STYLE_REPEATS)) uv.y = fract(uv.y);
    float inset = 0.5 * exp2(ceil(level));  // keeps the filter out of neighbouring tiles
    vec2 within = clamp(uv * tile.z, inset, tile.z - inset);
    vec4 texel = textureLod(atlas, (tile.xy + within) / atlas_size, level);
#ifdef TILES_BLEND
    texel = mix(texel, textureLod(atlas, (next_tile.xy + within) / atlas_size, level), next_tile.z);
#endif
    return texel;
}

// A pixel covers a long strip of an oblong tile. One wide read would blur it across the strip as well.
vec4 read_tiles(vec2 uv) {
    vec2 change = change_per_pixel(uv), texels = change * tile.z;
    float most = max(texels.x, texels.y);
#ifdef OBLONG
    float reads = is(STYLE_OBLONG) ? clamp(round(most / max(min(texels.x, texels.y), 1.0)), 1.0, MOST_READS) : 1.0;
    vec2 strip = texels.x > texels.y ? vec2(change.x, 0.0) : vec2(0.0, change.y);
    vec4 sum = vec4(0.0);
    for (float read = 0.5; read < reads; read++) sum += read_tiles_at(uv + strip * (read / reads - 0.5), most / reads);
    return sum / reads;
#else
    return read_tiles_at(uv, most);
#endif
}
#endif

void main() {
#ifdef STRIPS
    vec2 at = vec2(place.x / place.z, place.y), uv = vec2(0.5 + 0.5 * at.x, place.w);
#else
    vec2 at = place, uv = 0.5 + vec2(0.5, -0.5) * at;
#endif
    vec2 round_at = at, relief = vec2(0.0);
    vec4 texel = vec4(1.0);
    float coverage = 1.0;

#ifdef STREAKS
    float along = at.y * (streak.x + 1.0);
    round_at.y = along - clamp(along, -streak.x, streak.x);
    float left = 1.0 - clamp((streak.x - along) / (2.0 * streak.x + 1.0), 0.0, 1.0);
    coverage = mix(1.0, left * left, streak.y * min(streak.x, 1.0));
#endif
#ifdef GRAINS
    if (dot(at, at) > 1.0) discard;
#endif
#ifdef SOFT
    float falloff = max(1.0 - dot(round_at, round_at), 0.0);
    falloff *= falloff;
#ifndef SRGB
    falloff *= falloff;  // steep in linear light, to look gentle in sRGB
#endif
    if (is(STYLE_SOFT)) coverage *= falloff;
#endif
#ifdef EDGED
    vec2 inside = clamp((1.0 - abs(at)) / change_per_pixel(at) + 0.5, 0.0, 1.0);  // the share of this pixel
    if (is(STYLE_EDGED)) coverage *= inside.x * inside.y;
#endif
#ifdef TEXTURED
    vec4 stored = read_tiles(uv);
    if (is(STYLE_TEXTURED)) texel = stored;
    if (is(STYLE_RELIEF)) {
        relief = stored.gb / max(stored.a, 1e-3);
        texel = stored.rrra;
    }
#endif
#ifdef LIT
    vec3 normal = normalize(vec3(0.7 * round_at + relief, 0.75));
    float facing = 0.5 + 0.5 * dot(normal, towards_light);  // light wraps round what it shines through
    if (is(STYLE_LIT)) texel.rgb *= held_as(ambient + direct * (0.1 + 1.1 * facing * facing));
#endif
#ifdef SOLIDS
    vec4 gaps = texelFetch(solid_depths, ivec2(gl_FragCoord.xy), 0) - depth.x;
    vec4 clear = clamp(gaps / depth.y + 0.5, 0.0, 1.0);
    coverage *= dot(clear * clear * (3.0 - 2.0 * clear), vec4(0.25));
#endif
#ifdef LIQUID
    float dry = smoothstep(-0.5, 0.5, (texelFetch(liquid_depths, ivec2(gl_FragCoord.xy), 0).r - depth.x) / depth.y);
    coverage *= behind_liquid ? 1.0 - dry : dry;
#endif

    vec4 result = paint * texel * coverage;
#if defined(PICKING)
    float edge = coverage * max(brightest(texel.rgb), texel.a);
    if (edge < FAINTEST_EDGE || max(brightest(result.rgb), result.a) < FAINTEST_PAINT) discard;
    identity = ivec4(picked, 0, 0);
#elif defined(OVERDRAW)
    light = vec4(1.0, 0.0, 0.0, 0.0);
#elif defined(MOTION)
    light = vec4(vec3(travel, 1.0) * max(min(brightest(result.rgb), 1.0), result.a), result.a);
#elif defined(MULTIPLY)
    vec3 absorbed = max(result.a - result.rgb, 0.0);
    light = is(STYLE_MULTIPLY) ? vec4(0.0, 0.0, 0.0, dot(absorbed, vec3(1.0 / 3.0))) : result;
    hidden = is(STYLE_MULTIPLY) ? vec4(absorbed, light.a) : result.aaaa;
#else
    light = result;
#endif
}
