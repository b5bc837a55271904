#include "stage.glsl"
#include "lights.glsl"

in vec3 point, normal, grain_point;
flat in vec4 paint;
flat in ivec2 picked;

#ifdef PICKING

out ivec4 identity;

void main() {
    identity = ivec4(picked, 0, 0);
}

#else

#include "finish.glsl"

uniform vec3 position, scale, low, high;
uniform mat3 axes;
out vec4 light;

// An edge is shaded at the pixel's centre, which may be far off a face that is seen from the side.
vec3 on_its_piece() {
#if defined(PARTICLES) || defined(ENDLESS)
    return point;
#else
    return point + axes * (clamp(grain_point, low, high) - grain_point);
#endif
}

void main() {
    vec3 view = normalize(towards_eye(point)), albedo = paint.rgb;
    vec3 facing = unit_or(gl_FrontFacing ? normal : -normal, view);
    vec3 sun = sun_light * unshadowed(on_its_piece(), facing);
#ifdef MOTTLED
    mottle_surface(grain_point, albedo, facing);
#endif
    vec3 sum = skylit(facing, view, albedo) + reflected(sun, sun_direction, facing, view, albedo);
    for (int lamp = 0; lamp < lamp_count; lamp++) {
        vec3 direction, arriving = lamp_light(lamp, point, direction);
        sum += reflected(arriving, direction, facing, view, albedo);
    }
#if defined(ENDLESS)
    float near = 1.0 - smoothstep(0.0, 1.0, 2.0 * distance(point, position) / scale.x);
    light = vec4(sum, 1.0) * near * near;
#elif defined(PARTICLES)
    light = vec4(sum, dithered(paint.a));
#else
    light = vec4(sum, 1.0);
#endif
}

#endif
