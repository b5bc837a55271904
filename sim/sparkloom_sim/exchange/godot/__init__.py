"""An effect as a Godot 4 scene that simulates itself.

Each slot of a GPUParticles3D keeps the effect's clock and birth schedule for itself, and waits for its turn.
A child's slot first replays its parent, until the event that makes this very child, and then becomes it.
"""
