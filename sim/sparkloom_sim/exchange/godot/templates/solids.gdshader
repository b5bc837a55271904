// Made by Sparkloom. Draws scenery and mesh particles, lit by the effect's own lights.
shader_type spatial;
render_mode unshaded, skip_vertex_transform, $mode;

$flags
$geometry
$light
uniform vec3 surface_colour;
uniform float gloss;
uniform float glow;
uniform float mottle;
uniform float mottle_size = 1.0;
uniform vec3 grain_offset = vec3(0.0);
uniform vec3 bottom;  // of the background, into which an endless plane fades
uniform vec3 top;

varying vec4 paint;
varying vec3 vertex_point;
varying vec3 grain_point;

void vertex() {
	mat4 model = VIEW_MATRIX * MODEL_MATRIX;
	vec3 scale = vec3(length(model[0].xyz), length(model[1].xyz), length(model[2].xyz)) + 1e-12;
	vertex_point = VERTEX;
	grain_point = VERTEX * scale / length(effect_to_world[0].xyz);
	NORMAL = unit_or((model * vec4(NORMAL / scale * (scale.x / scale), 0.0)).xyz, vec3(0.0, 0.0, 1.0));
	VERTEX = (model * vec4(VERTEX, 1.0)).xyz;
#ifdef PARTICLES
	paint = vec4(to_linear(COLOR.rgb) * INSTANCE_CUSTOM.w, COLOR.a);
	grain_point += INSTANCE_CUSTOM.xyz;
	VERTEX = COLOR.a > 0.0 ? VERTEX : vec3(0.0, 0.0, 1.0);
#else
	paint = vec4(to_linear(surface_colour), 1.0);
	grain_point += grain_offset;
#endif
}

vec4 corner_values(uvec4 key) {
	return vec4(ivec4((key ^ (key >> uvec4(15u))) * (key | uvec4(1u)))) / 2147483648.0;
}

// Smooth noise from -1 to 1 in w, with its gradient in xyz.
vec4 value_noise(vec3 at) {
	uvec3 cell = uvec3(ivec3(floor(at)));
	uvec4 near = (cell.x + uvec4(0u, 1u, 0u, 1u)) * 0x3C6EF35Fu + (cell.y + uvec4(0u, 0u, 1u, 1u)) * 0x7ED55D17u + cell.z * 0x51D7348Du;
	vec4 low = corner_values(near);
	vec4 rise = corner_values(near + 0x51D7348Du) - low;
	vec3 part = fract(at);
	vec3 eased = part * part * (3.0 - 2.0 * part);
	vec4 face = low + rise * eased.z;
	vec2 edge = mix(face.xy, face.zw, eased.y);
	vec2 edge_rise = mix(rise.xy, rise.zw, eased.y);
	vec3 slope = vec3(edge.y - edge.x, mix(face.z - face.x, face.w - face.y, eased.x), mix(edge_rise.x, edge_rise.y, eased.x));
	return vec4(slope * 6.0 * part * (1.0 - part), mix(edge.x, edge.y, eased.x));
}

vec4 grain(vec3 at, float blur) {
	mat3 twist = mat3(vec3(0.36, 0.48, -0.8), vec3(-0.8, 0.6, 0.0), vec3(0.48, 0.64, 0.6));
	mat3 axes = twist;
	float frequency = 1.0;
	float height = 0.6;
	vec4 sum = vec4(0.0);
	for (int octave = 0; octave < 4; octave++) {
		vec4 layer = value_noise(axes * at * frequency) * height * clamp(1.5 - 2.0 * frequency * blur, 0.0, 1.0);
		sum += vec4(layer.xyz * axes * frequency, layer.w);
		axes = axes * twist;
		frequency *= 2.6;
		height *= 0.55;
	}
	return sum;
}

vec3 reflected(vec3 arriving, vec3 direction, vec3 facing, vec3 view, vec3 albedo) {
	float sharpness = exp2(3.0 + 6.0 * gloss);
	float highlight = pow(max(dot(facing, normalize(direction + view)), 1e-6), sharpness);
	return arriving * max(dot(facing, direction), 0.0) * (albedo + gloss * gloss * (0.4 + sharpness / 128.0) * highlight);
}

void fragment() {
	mat4 effect_to_view = VIEW_MATRIX * effect_to_world;
	mat3 turn = mat3(effect_to_view[0].xyz, effect_to_view[1].xyz, effect_to_view[2].xyz) / length(effect_to_view[0].xyz);
	vec3 view = normalize(mix(-VERTEX, vec3(0.0, 0.0, 1.0), PROJECTION_MATRIX[3][3]));
	vec3 facing = normalize(NORMAL);
	vec3 albedo = paint.rgb;
#ifdef MOTTLED
	vec3 at = grain_point / mottle_size;
	vec4 rough = grain(at, 0.5 * length(fwidth(at))) * mottle;
	vec3 slope = turn * rough.xyz;
	albedo *= exp2(0.9 * rough.w);
	facing = normalize(facing - 0.16 * (slope - facing * dot(slope, facing)));
#endif
	float rim = pow(1.0 - clamp(dot(facing, view), 0.0, 1.0), 4.0);
	vec3 sum = ambient_light * (albedo * (0.8 + 0.45 * dot(facing, turn[1])) + 0.5 * gloss * gloss * rim) + albedo * glow;
	sum += reflected(sun_light, turn * sun_direction, facing, view, albedo);
	for (int lamp = 0; lamp < lamp_count; lamp++) {
		vec3 direction;
		vec3 arriving = lamp_light(lamp, effect_to_view, VERTEX, direction);
		sum += reflected(arriving, direction, facing, view, albedo);
	}
#ifdef ENDLESS
	float near = 1.0 - smoothstep(0.0, 1.0, 2.0 * length(vertex_point));
	sum = mix(to_linear(mix(top, bottom, SCREEN_UV.y)), sum, near * near);
	if (near <= 0.0) {
		discard;
	}
#endif
#ifdef PARTICLES
	if (paint.a <= fract(dot(floor(FRAGCOORD.xy), vec2(0.7549, 0.5698)))) {
		discard;
	}
#endif
	ALBEDO = for_godot(sum);
}
