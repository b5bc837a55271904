"""The fountain in Blender's particle system: plays to frame 300, scrubs back, edits. Prints JSON.

Run it with a Python that has `bpy`. Blender allocates every particle of the emission range at once, so the
range is no longer than the test.
"""

import json
import re
import statistics
import sys
import time

import bpy

LAST = 300


def build(alive):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    bpy.context.scene.render.fps, bpy.context.scene.frame_end = 60, LAST
    bpy.ops.mesh.primitive_plane_add(size=200)
    bpy.context.object.modifiers.new("ground", "COLLISION")
    bpy.context.object.collision.damping_factor = 0.5
    bpy.ops.mesh.primitive_plane_add(size=0.002, location=(0, 0, 0.1))
    bpy.context.object.modifiers.new("fountain", "PARTICLE_SYSTEM")
    jet = bpy.context.object.particle_systems[0].settings
    jet.count, jet.frame_end, jet.frame_start, jet.lifetime = round(alive / 120 * (LAST - 1)), LAST, 1, 120
    jet.distribution, jet.integrator, jet.timestep = "RAND", "EULER", 1 / 60
    jet.normal_factor, jet.factor_random, jet.damping, jet.particle_size = 5, 1.2, 0.3 / 25, 0.1
    jet.display_method = jet.render_type = "NONE"
    slot = jet.texture_slots.add()  # size over life
    slot.texture = bpy.data.textures.new("size", "BLEND")
    slot.texture_coords, slot.use_map_time, slot.use_map_size = "STRAND", False, True
    return jet


def visit(frames):
    times = []
    for frame in frames:
        start = time.perf_counter()
        bpy.context.scene.frame_set(frame)
        times.append((time.perf_counter() - start) * 1e3)
    return times


def cache_bytes():
    emitter = bpy.context.object.evaluated_get(bpy.context.evaluated_depsgraph_get())
    number, unit = re.search(r"([\d.]+) ([KMG])iB", emitter.particle_systems[0].point_cache.info).groups()
    return float(number) * 1024 ** (1 + "KMG".index(unit))


jet = build(int(sys.argv[1]))
visit(range(1, LAST + 1))
figures = {"cache": cache_bytes(), "scrub": statistics.mean(visit(range(299, 119, -5)))}
jet.normal_factor = 6
print(json.dumps(figures | {"edit": sum(visit(range(1, LAST + 1)))}))
