# Plays the scenes that cases.json lists. On each frame asked for, it saves the picture, then the particles.
extends SceneTree

# Godot cannot read particles back, so each one draws its numbers as pixels: 11 bits fit in a half float.
const WIDTH := 2048
const PROBE := """
shader_type spatial;
render_mode unshaded, cull_disabled, depth_test_disabled;
varying flat vec4 place;
varying flat vec4 colour;
void vertex() {
	place = vec4(MODEL_MATRIX[3].xyz, length(MODEL_MATRIX[0].xyz));
	colour = COLOR;
	vec2 pixel = vec2(ivec2(INSTANCE_ID % 256, INSTANCE_ID / 256)) + UV;
	POSITION = vec4(pixel * vec2(8.0, 1.0) / VIEWPORT_SIZE * 2.0 - 1.0, 0.5, COLOR.a > 0.0 ? 1.0 : -1.0);
}
void fragment() {
	int word = int(FRAGCOORD.x) % 8;
	uint bits = floatBitsToUint(word < 4 ? place[word % 4] : colour[word % 4]);
	ALBEDO = vec3(uvec3(bits & 2047u, (bits >> 11u) & 2047u, bits >> 22u)) / 2048.0;
}
"""


func _initialize() -> void:
	for case in JSON.parse_string(FileAccess.get_file_as_string("res://cases.json")):
		await play(case)
	quit()


func play(case: Dictionary) -> void:
	await process_frame
	var viewport := SubViewport.new()
	viewport.own_world_3d = true
	viewport.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	root.add_child(viewport)
	var effect: Node = load(case.scene).instantiate()
	viewport.add_child(effect)
	var script := GDScript.new()
	script.source_code = "static func run(effect, frame):\n\tpass\n\t" + case.each_frame.replace("\n", "\n\t")
	script.reload()
	# Particles start once a frame has found them to be in view.
	script.run(effect, -1)
	await RenderingServer.frame_post_draw
	for player in effect.find_children("*", "AnimationPlayer", true, false):
		player.callback_mode_process = AnimationMixer.ANIMATION_CALLBACK_MODE_PROCESS_MANUAL
		player.seek(0.0, true)
	for frame in int(case.frames.max()) + 1:
		var is_wanted: bool = float(frame) in case.frames
		viewport.size = Vector2i(case.size[0], case.size[1]) / (1 if is_wanted else 8)
		await drawn(script, effect, frame)
		if is_wanted:
			viewport.get_texture().get_image().save_png("res://%s_%d.png" % [case.name, frame])
			if case.probes:
				await probe(viewport, effect, "res://%s_%d" % [case.name, frame])
		for player in effect.find_children("*", "AnimationPlayer", true, false):
			player.advance(1.0 / case.fps)
	viewport.free()


func drawn(script: GDScript, effect: Node, frame: int) -> void:
	await process_frame
	script.run(effect, frame)
	await RenderingServer.frame_post_draw


func probe(viewport: SubViewport, effect: Node, stem: String) -> void:
	var material := ShaderMaterial.new()
	material.shader = Shader.new()
	material.shader.code = PROBE
	var nodes := effect.find_children("*", "GPUParticles3D", true, false)
	var speeds := nodes.map(func(node): return node.speed_scale)
	for node in nodes:
		node.speed_scale = 0.0
	var target := SubViewport.new()
	target.world_3d = viewport.find_world_3d()
	target.use_hdr_2d = true
	target.transparent_bg = true
	target.render_target_update_mode = SubViewport.UPDATE_ALWAYS
	var camera := Camera3D.new()
	camera.cull_mask = 2
	camera.transform = viewport.get_camera_3d().global_transform
	camera.far = 1e5
	camera.fov = 120
	target.add_child(camera)
	root.add_child(target)
	var found := {}
	for node in nodes:
		var kept := [node.material_override, node.draw_pass_1]
		node.material_override = material
		node.draw_pass_1 = QuadMesh.new()
		node.layers = 3
		target.size = Vector2i(WIDTH, nearest_po2(node.amount / 256 + 2))  # or filtering blurs the bits
		await process_frame
		await RenderingServer.frame_post_draw
		var image := target.get_texture().get_image()
		image.convert(Image.FORMAT_RGBF)
		found[node.name] = Marshalls.raw_to_base64(image.get_data())
		node.material_override = kept[0]
		node.draw_pass_1 = kept[1]
		node.layers = 1
	FileAccess.open(stem + ".json", FileAccess.WRITE).store_string(JSON.stringify(found))
	target.free()
	for index in nodes.size():
		nodes[index].speed_scale = speeds[index]
