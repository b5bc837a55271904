#include "stage.glsl"
#include "lights.glsl"
#include "finish.glsl"

in vec3 point, normal, grain_point;
in vec4 paint;
in vec2 uv;

uniform float repeat, sheen, translucency;
uniform sampler2D source;
uniform int run_number;

#ifdef PICKING
out ivec4 identity;
#else
out vec4 light;
#endif

// 1 and -1 by turns, averaged over a pixel.
vec2 bands(vec2 at) {
    vec2 blur = fwidth(at) + 1e-4;
    return 2.0 * (abs(fract((at - 0.5 * blur) * 0.5) - 0.5) - abs(fract((at + 0.5 * blur) * 0.5) - 0.5)) / blur;
}

vec4 pattern() {
    vec2 at = uv * repeat;
#if defined(IMAGE)
    vec4 texel = textureGrad(source, at - max(ceil(min(at, repeat)) - 1.0, 0.0), dFdx(at), dFdy(at));
    return vec4(texel.rgb / max(texel.a, 1e-3), texel.a);
#elif defined(CHECKS)
    vec2 signs = bands(8.0 * at);
    return vec4(vec3(0.65 + 0.35 * signs.x * signs.y), 1.0);
#elif defined(STRIPES)
    return vec4(vec3(0.65 + 0.35 * bands(7.0 * at).y), 1.0);
#else
    return vec4(1.0);
#endif
}

#if defined(HAIR)
// After Kajiya and Kay: a fibre reflects light in a cone. One band comes from its skin, and one from within.
vec3 scattered(vec3 arriving, vec3 direction, vec3 along, vec3 view, vec3 albedo) {
    float slant = dot(along, direction), sharpness = exp2(5.0 + 4.0 * gloss);
    vec2 off = dot(along, normalize(direction + view)) + 0.05 * grain_point.x + vec2(0.04, -0.12);
    vec2 shine = exp2(-off * off * sharpness * vec2(1.0, 0.25));
    float spread_out = sqrt(max(1.0 - slant * slant, 0.0));
    return arriving * (albedo * (0.15 + 0.55 * spread_out + gloss * shine.y) + 0.45 * gloss * shine.x);
}
#else
vec3 scattered(vec3 arriving, vec3 direction, vec3 facing, vec3 view, vec3 albedo) {
    vec3 sum = reflected(arriving, direction, facing, view, albedo);
#ifdef CLOTH
    float cosine = dot(facing, direction), grazing = 1.0 - abs(dot(facing, view));
    sum += arriving * albedo * translucency * max(-cosine, 0.0);
    sum += arriving * sqrt(albedo) * sheen * grazing * grazing * smoothstep(-0.3, 0.6, cosine);
#endif
    return sum;
}
#endif

void main() {
    vec4 colour = paint * pattern();
#if defined(PICKING)
    if (colour.a < 0.1) discard;
    identity = ivec4(run_number, gl_PrimitiveID, 0, 0);
#elif defined(OVERDRAW)
    light = vec4(1.0, 0.0, 0.0, 0.0);
#else
    vec3 view = normalize(towards_eye(point)), albedo = colour.rgb;
#ifdef HAIR
    vec3 facing = unit_or(normal, eye_up), outwards = sun_direction;
    albedo *= mix(0.6, 1.0, smoothstep(0.0, 0.4, uv.y)) * (1.0 - 0.3 * min(uv.x * uv.x, 1.0));  // roots lie in shade
    vec3 sum = albedo * (0.9 * ambient_light + glow);
#else
    vec3 facing = unit_or(gl_FrontFacing ? normal : -normal, view);
    vec3 outwards = dot(facing, sun_direction) < 0.0 ? -facing : facing;
#ifdef TWISTED
    float plies = 3.0 * uv.x + 1.1 * uv.y;
    float across = (2.0 * fract(plies) - 1.0) * clamp(1.5 - 3.0 * fwidth(plies), 0.0, 1.0);
    facing = normalize(facing + 0.7 * across * (0.75 * grain_point + 0.66 * cross(grain_point, facing)));
    albedo *= 1.0 - 0.7 * across * across * across * across;
#endif
#ifdef MOTTLED
    mottle_surface(grain_point, albedo, facing);
#endif
    vec3 sum = skylit(facing, view, albedo);
#ifdef CLOTH
    sum += ambient_light * sqrt(albedo) * sheen * pow(max(1.0 - abs(dot(facing, view)), 1e-6), 2.0);
#endif
#endif
    sum += scattered(sun_light * unshadowed(point, outwards), sun_direction, facing, view, albedo);
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 direction, arriving = lamp_light(lamp, point, direction);
        sum += scattered(arriving, direction, facing, view, albedo);
    }
    light = vec4(sum, dithered(colour.a + 1e-3));
#endif
}
