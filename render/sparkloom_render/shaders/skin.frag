// Cloth, bodies, tubes and chain links.

#include "stage.glsl"
#include "lights.glsl"
#include "finish.glsl"
#include "garment.glsl"

in vec3 point, normal, grain_point;
in vec4 paint;
in vec2 uv;

uniform float repeat, sheen, translucency;
uniform sampler2D source;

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

vec3 scattered(vec3 arriving, vec3 direction, vec3 facing, vec3 view, vec3 albedo) {
    vec3 sum = reflected(arriving, direction, facing, view, albedo);
#ifdef CLOTH
    float cosine = dot(facing, direction), grazing = 1.0 - abs(dot(facing, view));
    sum += arriving * albedo * translucency * max(-cosine, 0.0);
    sum += arriving * sqrt(albedo) * sheen * grazing * grazing * smoothstep(-0.3, 0.6, cosine);
#endif
    return sum;
}

void main() {
    vec4 colour = paint * pattern();
    vec3 view = normalize(towards_eye(point)), albedo = colour.rgb;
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
    sum += scattered(sun_light * unshadowed(point, outwards), sun_direction, facing, view, albedo);
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 direction, arriving = lamp_light(lamp, point, direction);
        sum += scattered(arriving, direction, facing, view, albedo);
    }
    give(sum, colour.a);
}
