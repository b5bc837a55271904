@tool
extends Node3D
## An effect from Sparkloom. Set an exposed parameter with `set("parameters/name", value)`.

## While this is off, no new particle is born but for the children of those alive.
@export var emitting := true:
	set(value):
		emitting = value
		_tell("emitting", value)

## The uniform and the default of each exposed parameter, by its name.
@export_storage var exposed := {}

const PREFIX := "parameters/"

var _values := {}


## Plays the effect from its start.
func restart() -> void:
	for child in get_children():
		if child is GPUParticles3D:
			child.restart()
		elif child is AnimationPlayer:
			child.play(child.autoplay)
			child.seek(0.0, true)


func _ready() -> void:
	set_notify_transform(true)
	_tell("effect_to_world", global_transform)
	_tell("emitting", emitting)
	for key in _values:
		_set(PREFIX + key, _values[key])
	# Within a game, the game's own camera stays in charge.
	var game := owner if owner else get_tree().current_scene
	if game and game != self and not Engine.is_editor_hint():
		for child in get_children():
			if child is Camera3D and child.owner == self:
				child.queue_free()


func _notification(what: int) -> void:
	if what == NOTIFICATION_TRANSFORM_CHANGED:
		_tell("effect_to_world", global_transform)


func _get_property_list() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for key in exposed:
		properties.append({"name": PREFIX + key, "type": typeof(exposed[key][1])})
	return properties


func _property_can_revert(property: StringName) -> bool:
	return _is_exposed(property)


func _property_get_revert(property: StringName) -> Variant:
	return exposed[property.trim_prefix(PREFIX)][1] if _is_exposed(property) else null


func _get(property: StringName) -> Variant:
	return _values.get(property.trim_prefix(PREFIX), _property_get_revert(property)) if _is_exposed(property) else null


func _set(property: StringName, value: Variant) -> bool:
	if not _is_exposed(property):
		return false
	var key := property.trim_prefix(PREFIX)
	_values[key] = value
	# The maths works on sRGB, and Godot would make a Color linear.
	_tell(exposed[key][0], Vector4(value.r, value.g, value.b, value.a) if value is Color else value)
	return true


func _is_exposed(property: StringName) -> bool:
	return property.begins_with(PREFIX) and property.trim_prefix(PREFIX) in exposed


func _tell(uniform: StringName, value: Variant) -> void:
	for child in get_children():
		for material in [child.get("process_material"), child.get("material_override")]:
			if material is ShaderMaterial:
				material.set_shader_parameter(uniform, value)
