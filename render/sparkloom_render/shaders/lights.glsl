uniform vec3 sun_direction, sun_light, ambient_light;
#ifdef LAMPS
uniform int lamp_count;
#else
const int lamp_count = 0;  // a software driver runs a loop's body even for no turns
#endif
uniform vec4 lamp_places[MOST_LIGHTS];  // position and radius
uniform vec3 lamp_lights[MOST_LIGHTS];

// What a lamp gives a point, and the way towards it.
vec3 lamp_light(int lamp, vec3 point, out vec3 direction) {
    vec3 away = (lamp_places[lamp].xyz - point) / lamp_places[lamp].w;
    direction = unit_or(away, vec3(0.0, 1.0, 0.0));
    return lamp_lights[lamp] / (1.0 + dot(away, away));
}

#ifdef SHADOWS
uniform sampler2DShadow sun_depths;
uniform mat4 world_to_sun;
uniform vec2 shadow_texel;  // as a share of the map, and in metres
uniform float shadows;

// The share of sunlight that reaches a point on a surface. Shadows fade out at the edge of the map.
float unshadowed(vec3 point, vec3 outwards) {
    vec3 seen = (world_to_sun * vec4(point + outwards * 1.5 * shadow_texel.y, 1.0)).xyz;
    vec3 at = 0.5 + 0.5 * seen, step = vec3(1.0, 0.4, 0.0) * shadow_texel.x;
    vec3 turned = vec3(-step.y, step.x, 0.0);
    float lit = textureLod(sun_depths, at + step, 0.0) + textureLod(sun_depths, at - step, 0.0)
        + textureLod(sun_depths, at + turned, 0.0) + textureLod(sun_depths, at - turned, 0.0);
    float within = clamp(8.0 * (1.0 - max(abs(seen.x), max(abs(seen.y), abs(seen.z)))), 0.0, 1.0);
    return mix(1.0, 0.25 * lit, shadows * within);
}
#else
#define unshadowed(point, outwards) 1.0
#endif
