// The effect's own sun, sky and lamps. They are given in its space, which the scene's script keeps track of.
uniform mat4 effect_to_world = mat4(1.0);
uniform vec3 sun_direction;
uniform vec3 sun_light;
uniform vec3 ambient_light;
uniform int lamp_count = 0;
uniform vec4 lamp_places[8];  // position and radius
uniform vec4 lamp_lights[8];

vec3 to_linear(vec3 colour) {
	vec3 encoded = max(colour, vec3(0.0));
	return mix(pow((encoded + 0.055) / 1.055, vec3(2.4)), encoded / 12.92, lessThanEqual(encoded, vec3(0.04045)));
}

// The Compatibility renderer takes its colours in sRGB.
vec3 for_godot(vec3 value) {
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	return mix(1.055 * pow(max(value, vec3(0.0)), vec3(1.0 / 2.4)) - 0.055, value * 12.92, lessThanEqual(value, vec3(0.0031308)));
#else
	return value;
#endif
}

// What a lamp gives a point in view space, and the way towards it.
vec3 lamp_light(int lamp, mat4 effect_to_view, vec3 point, out vec3 direction) {
	vec3 bulb = (effect_to_view * vec4(lamp_places[lamp].xyz, 1.0)).xyz;
	vec3 away = (bulb - point) / (lamp_places[lamp].w * length(effect_to_view[0].xyz));
	direction = unit_or(away, vec3(0.0, 1.0, 0.0));
	return lamp_lights[lamp].rgb / (1.0 + dot(away, away));
}
