// Made by Sparkloom. The background, from the bottom of the picture to its top.
shader_type sky;

$flags
$geometry
$light
uniform vec3 bottom;
uniform vec3 top;

void sky() {
	COLOR = for_godot(to_linear(mix(top, bottom, SCREEN_UV.y)));
}
