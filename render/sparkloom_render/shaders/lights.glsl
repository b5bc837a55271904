uniform vec3 sun_direction, sun_light, ambient_light;
uniform int lamp_count;
uniform vec4 lamp_places[8];  // position and radius
uniform vec3 lamp_lights[8];

// What a lamp gives a point, and the way towards it.
vec3 lamp_light(int lamp, vec3 point, out vec3 direction) {
    vec3 away = (lamp_places[lamp].xyz - point) / lamp_places[lamp].w;
    direction = unit_or(away, vec3(0.0, 1.0, 0.0));
    return lamp_lights[lamp] / (1.0 + dot(away, away));
}
