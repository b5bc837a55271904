// Shades a liquid's surface over the picture or, with FRONT, gives its depth.

#include "stage.glsl"
#include "lights.glsl"
#include "srgb.glsl"
#include "blending.glsl"
#include "cells.glsl"

uniform sampler2D source, colours, crests, behind, solid_depths;
uniform float clarity, cloudiness, foam, refraction, gloss, glow;
uniform vec3 background, sky;

out vec4 light;

const float SKIN = 0.3;  // in depths of clarity. Its surface is murkier, so that shallows have an edge
const float REFLECTANCE = 0.03;  // looking straight at it

// The sky is brightest just above the horizon, and on the side of the sun. Its clouds make ripples show.
vec3 surroundings(vec3 direction) {
    float blur = 0.04 + 0.6 * (1.0 - gloss), above = smoothstep(-blur, blur, direction.y);
    float sunward = max(0.5 + 0.5 * dot(direction, sun_direction), 0.0);
    sunward *= sunward * sunward;
    vec3 overhead = sky + ambient_light * (4.0 - 2.0 * direction.y) + sun_light * 1.5 * sunward * sunward;
    vec3 waves = sin(direction * vec3(5.0, 13.0, 4.0) + 2.0 * sin(direction.zxy * 3.0));
    overhead += sun_light * 1.2 * smoothstep(-blur, 0.3 + blur, waves.y + 0.5 * (waves.x + waves.z) - 0.3);
    return mix(background + 0.4 * ambient_light, overhead, above);
}

vec3 glint(vec3 arriving, vec3 direction, vec3 normal, vec3 view) {
    float sharpness = exp2(3.0 + 6.0 * gloss);
    float highlight = pow(max(dot(normal, normalize(direction + view)), 1e-6), sharpness);
    return arriving * gloss * (0.1 + sharpness / 128.0) * highlight;
}

// Light wraps round a cloudy body.
float wrapped(vec3 normal, vec3 direction) {
    return max(0.35 + 0.65 * dot(normal, direction), 0.0);
}

void main() {
    vec2 pixel = gl_FragCoord.xy, at = pixel / (cells * cell);
    vec4 shape = textureLod(source, at, 0.0);
    float coverage = clamp((shape.w - EDGE) / (fwidth(shape.w) + 1e-6) + 0.5, 0.0, 1.0);
    if (coverage <= 0.0 || shape.w <= 0.0) discard;
    float depth = shape.z / shape.w;
#ifdef FRONT
    light = vec4(depth);
#else
    vec4 body = textureLod(colours, at, 0.0);
    vec3 colour = body.rgb / shape.w;
    float thickness = body.a;
#ifdef SOLIDS
    vec4 gaps = texelFetch(solid_depths, ivec2(pixel), 0) - depth;
    vec4 clear = clamp(gaps / cell_at(depth) + 0.5, 0.0, 1.0);
    float in_front = dot(clear, vec4(0.25));
    coverage *= in_front;
    thickness = dot(clamp(gaps, 0.0, thickness), clear) / (4.0 * in_front + 1e-6);
#endif
    mat3 axes = mat3(eye_right, eye_up, eye_back);
    vec3 point = eye + axes * behind_pixel(pixel, depth), view = normalize(towards_eye(point));
    vec2 lean = shape.xy / shape.w;
    vec3 sideways = axes * vec3(lean, 0.0);
    sideways -= eye_back * dot(sideways, view) / dot(eye_back, view);
    float cosine = sqrt(max(1.0 - dot(sideways, sideways), 0.01));
    vec3 normal = normalize(sideways + view * cosine);

    // What is seen through it is shifted, but never to a pixel that lies in front of it.
    vec2 shift = -lean * refraction * 0.6 * thickness * cell / cell_at(depth);
    shift /= 1.0 + length(shift) / (0.1 * picture_size.y);
    vec2 bent = clamp(pixel + shift, vec2(0.5), picture_size - 0.5);
#ifdef SOLIDS
    if (any(lessThan(texelFetch(solid_depths, ivec2(bent), 0), vec4(depth)))) bent = pixel;
#endif
    vec4 beyond = light_of(textureLod(behind, bent / picture_size, 0.0));

    float depths = thickness / clarity, murk = cloudiness / (1.0001 - cloudiness);
    float unscattered = exp2(-6.0 * murk * (depths + SKIN));
    vec3 through = exp2(log2(clamp(colour, 1e-3, 1.0)) * depths) * unscattered;
    vec3 sun = sun_light * unshadowed(point, normal);
    vec3 diffuse = ambient_light * (0.8 + 0.45 * normal.y) + sun * wrapped(normal, sun_direction);
    vec3 glints = glint(sun, sun_direction, normal, view);
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 direction, arriving = lamp_light(lamp, point, direction);
        diffuse += arriving * wrapped(normal, direction);
        glints += glint(arriving, direction, normal, view);
    }
    // Light that is scattered back has been tinted on its way, the more so the clearer the liquid.
    vec3 deep = colour * exp2(log2(clamp(colour / max(brightest(colour), 1e-3), 1e-3, 1.0))
        * min(depths, 1.0) * (1.0 - cloudiness));
    vec3 own = deep * diffuse * mix(0.6, 1.0, cloudiness) * (1.0 - unscattered)
        + colour * glow * (1.0 - exp2(-4.0 * depths) * unscattered);
    float froth = min(1.3 * foam * textureLod(crests, at, 0.0).r / shape.w, 1.0);
    own = mix(own, 0.8 * mix(vec3(1.0), colour, 0.5) * diffuse + colour * glow, froth);
    through *= 1.0 - froth;

    float grazing = 1.0 - cosine;
    float mirror = mix(REFLECTANCE, 1.0, grazing * grazing * grazing * grazing) * gloss;
    through *= 1.0 - mirror;
    // One alpha cannot tint, so where the picture is clear, the rest of the tint is that of its background.
    float least = min(through.r, min(through.g, through.b)), open = max(1.0 - beyond.a, 0.0);
    vec3 sum = own * (1.0 - mirror) + mirror * surroundings(reflect(-view, normal)) + glints
        + through * beyond.rgb + (through - least) * open * background;
    light = mix(texelFetch(behind, ivec2(pixel), 0), held_as(vec4(sum, 1.0 - least * open)), coverage);
#endif
}
