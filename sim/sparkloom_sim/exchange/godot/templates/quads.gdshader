// Made by Sparkloom. Draws sprites, points, streaks and trails, in view space and in linear light.
shader_type spatial;
render_mode unshaded, skip_vertex_transform, cull_disabled, depth_draw_never, depth_test_disabled, fog_disabled, $mode;

$flags
$geometry
$light
uniform sampler2D scene_depth : hint_depth_texture, filter_nearest;
uniform float hiding = 0.0;
uniform float softness = 0.5;
uniform float pixels = 2.0;
uniform float aspect = 1.0;
uniform vec2 pivot = vec2(0.0);
uniform vec3 axis = vec3(0.0, 1.0, 0.0);
uniform float shutter = 0.0;
uniform float lead = 0.0;
uniform float fade = 0.0;
#ifdef TRAILS
uniform float repeats = 1.0;
uniform float slide = 0.0;
uniform float widths[65];
uniform vec4 gradient[65];
#endif
#ifdef TEXTURED
uniform sampler2D sheet : filter_linear_mipmap, repeat_disable;
uniform vec3 tiling;  // columns, rows, and a tile's side in texels
#endif

varying vec4 paint;  // light, and how much of what lies behind is hidden
varying vec4 place;  // from -1 to 1 across the quad once x is divided by z; w runs along the texture
varying vec3 detail;  // a streak's half length in radii, the tile, and the depth over which it fades into a solid
varying float depth;
#ifdef LIT
varying vec3 direct;
varying vec3 towards_light;
#endif

// Anything thinner than this many pixels is drawn that wide, and dimmed to give the same light in all.
#ifdef SOFT
const float SMALLEST = 1.75;
const float MARGIN = 0.0;
#else
const float SMALLEST = 1.0;
const float MARGIN = 0.5;
#endif
const vec3 BACK = vec3(0.0, 0.0, 1.0);

// `lens` is 1 if the view is orthographic, then the pixels that a metre covers where clip-space w is 1.
float pixel_at(vec3 point, vec2 lens) {
	return max(mix(-point.z, 1.0, lens.x), 1e-12) / lens.y;
}

// The vector in the picture's plane that looks the same as `vector` does at `point`.
vec3 as_seen(vec3 vector, vec3 point, vec2 lens) {
	vec3 ray = mix(-point, BACK, lens.x);
	return (vector * ray.z - ray * vector.z) / max(abs(ray.z), 1e-12);
}

float radius_of(float size, float pixel) {
#ifdef PIXELS
	return 0.5 * pixels * pixel;
#else
	return 0.5 * size;
#endif
}

float brightest(vec3 value) {
	return max(value.r, max(value.g, value.b));
}

void vertex() {
	mat4 particle = VIEW_MATRIX * MODEL_MATRIX;
	mat4 effect_to_view = VIEW_MATRIX * effect_to_world;
	mat3 turn = mat3(effect_to_view[0].xyz, effect_to_view[1].xyz, effect_to_view[2].xyz) / length(effect_to_view[0].xyz);
	vec2 lens = vec2(PROJECTION_MATRIX[3][3], 0.5 * VIEWPORT_SIZE.y * abs(PROJECTION_MATRIX[1][1]));
	vec2 side = VERTEX.xy;
	vec4 colour = COLOR;
	vec3 centre = particle[3].xyz;
	vec3 right = vec3(1.0, 0.0, 0.0);
	vec3 up = vec3(0.0, 1.0, 0.0);
	vec3 offset;
	float radius;
	float streak = 0.0;
	bool exists = COLOR.a > 0.0;

#if defined(TRAILS)
	// The mesh has five rows: the far side of a rounded head, then four from this piece's head to its tail.
	float row = round(2.0 - 2.0 * side.y);
	float tail = INSTANCE_CUSTOM.x;
	float head = INSTANCE_CUSTOM.y;
	float along = mix(max(head, 0.0), min(tail, 1.0), max(row - 1.0, 0.0) / 3.0);
	float part = (tail - along) / max(tail - head, 1e-9);
	exists = exists && head < 1.0 && tail >= 0.0;
	vec3 chord = particle[0].xyz;
	float size = length(particle[1].xyz);
	vec3 lean_in = particle[1].xyz * (length(chord) / size) - chord;
	vec3 lean_out = chord - particle[2].xyz * (length(chord) / size);
	centre += part * (chord + (1.0 - part) * mix(lean_in, lean_out, part));
	vec3 forward = as_seen(mix(particle[1].xyz, particle[2].xyz, part) / size, centre, lens);
	up = unit_or(forward, vec3(0.0));
	int below = min(int(along * 64.0), 63);
	float pixel = pixel_at(centre, lens);
	radius = 0.5 * size * max(mix(widths[below], widths[below + 1], along * 64.0 - float(below)), 0.0);
	colour *= mix(gradient[below], gradient[below + 1], along * 64.0 - float(below));
#ifdef FACING_AXIS
	right = unit_or(turn * axis, vec3(0.0, 1.0, 0.0));
#else
	right = cross(up, BACK);
	// It narrows where it is very short or turns tightly, or it would fold over into spikes.
	float span = length(chord) * length(forward);
	float bend = length(as_seen(lean_in + lean_out, centre, lens));
	float crowding = radius / max(min(2.0 * span / max(tail - head, 1e-9), 0.7 * span * span / max(bend, 1e-20)), 1e-20);
	radius *= inversesqrt(1.0 + min(crowding * crowding, 1e12));
#endif
	float beyond = row == 0.0 && head <= 1e-5 ? 1.0 : 0.0;
#ifdef TEXTURED
	beyond = 0.0;
#endif
	float drawn = max(radius, SMALLEST * pixel);
	float reach = drawn + MARGIN * pixel;
	offset = (right * side.x + up * beyond) * reach;
	place = vec4(side.x * reach, beyond * reach / drawn, drawn, along * repeats - slide);
	colour.a *= radius / drawn;
#elif defined(STREAKS)
	float size = length(particle[0].xyz);
	vec3 head = centre + particle[1].xyz * shutter * lead;
	vec3 tail = centre - particle[1].xyz * min(shutter - shutter * lead, INSTANCE_CUSTOM.y);
	vec3 path = as_seen(head - tail, 0.5 * (head + tail), lens);
	centre = side.y > 0.0 ? head : tail;
	up = unit_or(path, up);
	right = cross(up, BACK);
	float pixel = max(pixel_at(head, lens), pixel_at(tail, lens));
	float half_length = 0.5 * length(path);
	radius = radius_of(size, pixel);
	float drawn = max(radius, SMALLEST * pixel);
	vec2 at = side * (1.0 + MARGIN * pixel / vec2(drawn, drawn + half_length));
	pixel = pixel_at(centre, lens);
	offset = (right * side.x + up * side.y) * (max(radius_of(size, pixel), SMALLEST * pixel) + MARGIN * pixel);
	place = vec4(at, 1.0, 0.5 - 0.5 * at.y);
	colour.a *= radius / drawn * (radius + half_length) / (drawn + half_length);
	streak = half_length / drawn;
#else
	vec3 pole = unit_or(axis, vec3(0.0, 1.0, 0.0));
#if defined(FACING_VELOCITY)
	up = unit_or(as_seen(particle[1].xyz, centre, lens), up);
	right = cross(up, BACK);
#elif defined(FACING_AXIS)
	mat3 frame = frame_along(pole);
	right = turn * frame[0];
	up = cross(turn * pole, right);
#elif defined(FACING_UPRIGHT)
	up = turn * pole;
	right = unit_or(cross(up, mix(-centre, BACK, lens.x)), right);
#endif
	float angle = radians(INSTANCE_CUSTOM.x);
	vec3 turned = right * cos(angle) + up * sin(angle);
	up = up * cos(angle) - right * sin(angle);
	right = turned;
	float pixel = pixel_at(centre, lens);
	radius = radius_of(length(particle[0].xyz), pixel);
	vec2 extent = radius * vec2(1.0, aspect);
	vec2 drawn = max(extent, vec2(SMALLEST * pixel));
	vec2 at = side * (1.0 + MARGIN * pixel / drawn);
	vec2 shift = at * drawn - 2.0 * extent * pivot;
	offset = right * shift.x + up * shift.y;
	place = vec4(at, 1.0, 0.5 - 0.5 * at.y);
	colour.a *= extent.x / drawn.x * extent.y / drawn.y;
#endif

	paint = vec4(to_linear(colour.rgb) * INSTANCE_CUSTOM.w, hiding) * colour.a;
	detail = vec3(streak, INSTANCE_CUSTOM.z, 2.0 * radius * softness + pixel);
	depth = -(centre.z + offset.z) - 2.0 * pixel;  // two pixels' grace keeps what rests on a surface in sight
#ifdef LIT
	vec3 gathered = sun_light;
	vec3 towards = turn * sun_direction * (brightest(sun_light) + 1e-6);
	for (int lamp = 0; lamp < lamp_count; lamp++) {
		vec3 direction;
		vec3 arriving = lamp_light(lamp, effect_to_view, centre + 0.5 * offset, direction);
		gathered += arriving;
		towards += direction * brightest(arriving);
	}
	direct = gathered;
	towards_light = unit_or(towards * mat3(right, up, BACK), vec3(0.0));
#endif
	VERTEX = exists ? centre + offset : BACK;
}

#ifdef TEXTURED
// Bytes hold square roots, which keeps the faint rim of a glow smooth.
vec4 read_tile(float index, vec2 within, float level) {
	float row = floor((index + 0.5) / tiling.x);
	vec4 stored = textureLod(sheet, (vec2(index - row * tiling.x, row) + within) / tiling.xy, level);
#ifdef RELIEF
	return vec4(stored.r * stored.r, (stored.gb * 4.0 - 2.0) * stored.a * stored.a, stored.a * stored.a);
#else
	return stored * stored;
#endif
}
#endif

void fragment() {
	vec2 at = vec2(place.x / place.z, place.y);
	vec2 round_at = at;
	vec2 relief = vec2(0.0);
	vec4 texel = vec4(1.0);
	float coverage = 1.0;
#ifdef STREAKS
	float along = at.y * (detail.x + 1.0);
	round_at.y = along - clamp(along, -detail.x, detail.x);
	float left = 1.0 - clamp((detail.x - along) / (2.0 * detail.x + 1.0), 0.0, 1.0);
	coverage = mix(1.0, left * left, fade * min(detail.x, 1.0));
#endif
#ifdef SOFT
	float falloff = max(1.0 - dot(round_at, round_at), 0.0);
	coverage *= falloff * falloff * falloff * falloff;
#else
	vec2 change = sqrt(dFdx(at) * dFdx(at) + dFdy(at) * dFdy(at)) + 1e-9;
	vec2 inside = clamp((1.0 - abs(at)) / change + 0.5, 0.0, 1.0);
	coverage *= inside.x * inside.y;
#endif
#ifdef TEXTURED
	vec2 uv = vec2(0.5 + 0.5 * at.x, place.w);
	vec2 texels = sqrt(dFdx(uv) * dFdx(uv) + dFdy(uv) * dFdy(uv)) * tiling.z + 1e-9;
	float level = clamp(log2(max(texels.x, texels.y)), 0.0, log2(tiling.z));
#ifdef TRAILS
	uv.y = fract(uv.y);
#endif
	float inset = 0.5 * exp2(ceil(level)) / tiling.z;  // keeps the filter out of neighbouring tiles
	vec2 within = clamp(uv, inset, 1.0 - inset);
	float count = tiling.x * tiling.y;
	float index = clamp(floor(detail.y + 1e-3), 0.0, count - 1.0);
	texel = read_tile(index, within, level);
#ifdef TILES_BLEND
	texel = mix(texel, read_tile(index + 1.0 < count ? index + 1.0 : 0.0, within, level), detail.y - index);
#endif
#ifdef RELIEF
	relief = texel.gb / max(texel.a, 1e-3);
	texel = texel.rrra;
#endif
#endif
#ifdef LIT
	float facing = 0.5 + 0.5 * dot(normalize(vec3(0.7 * round_at + relief, 0.75)), towards_light);
	texel.rgb *= ambient_light + direct * (0.1 + 1.1 * facing * facing);
#endif

	// This fade is also the depth test, so that a sprite that dips into a solid has no hard edge.
	float behind = textureLod(scene_depth, SCREEN_UV, 0.0).r;
#if CURRENT_RENDERER == RENDERER_COMPATIBILITY
	vec4 solid = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, behind * 2.0 - 1.0, 1.0);
#else
	vec4 solid = INV_PROJECTION_MATRIX * vec4(SCREEN_UV * 2.0 - 1.0, behind, 1.0);
#endif
	coverage *= behind > 0.0 ? smoothstep(-0.5, 0.5, (-solid.z / solid.w - depth) / detail.z) : 1.0;

	vec4 result = paint * texel * coverage;
#ifdef MULTIPLY
	ALBEDO = for_godot(1.0 - max(result.a - result.rgb, vec3(0.0)));
#else
	ALBEDO = for_godot(result.rgb);
	ALPHA = result.a;
#endif
}
