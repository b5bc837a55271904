"""What the viewport shows and files do not: the ground grid, and the ring round a picked particle."""

import math

from sparkloom_render.gl.programs import Uniforms, draw_quad
from sparkloom_render.picking import Pick
from sparkloom_render.stage import Stage
from sparkloom_sim import Frame

GRID_RADIUS = 2.5  # in distances from the eye to its target
GRID_CELLS = 6  # at least this many of the finest cells, at full strength, span that distance
RING_GAP, SMALLEST_RING = 4.0, 9.0  # pixels
LARGEST_RING = 0.3  # of the picture's shorter side, so that a huge particle's ring stays in sight


def draw_grid(stage: Stage) -> None:
    """The plane y = 0, ruled in powers of ten metres that fade into each other as the eye draws back."""
    view = stage.view
    scale = max(view.distance, abs(view.position[1]))
    decade, fading = divmod(math.log10(scale / GRID_CELLS), 1)
    uniforms: Uniforms = {
        "centre": (view.target[0], view.target[2]),
        "radius": scale * GRID_RADIUS,
        "spacing": 10.0**decade,
        "fading": fading,
    }
    stage.use("grid", uniforms=uniforms)
    draw_quad()


def draw_ring(stage: Stage, frame: Frame, pick: Pick) -> None:
    """Draws nothing if the particle is not alive in this frame, or is behind the eye."""
    # A renderer draws the look as it is at its own node, which may not be the final one.
    drawn = (layer.particles for layer in frame.layers if layer.emitter == pick.emitter)
    particles = next(drawn, frame.get(pick.emitter))
    if particles is None or (row := particles.row_of(pick.id)) is None:
        return
    position = particles.position[row]
    if (centre := stage.view.project(position, stage.size)) is None:
        return
    radius = float(particles.size[row]) / 2 * stage.view.pixels_per_metre(position, stage.size)
    radius = max(SMALLEST_RING, min(radius + RING_GAP, LARGEST_RING * min(stage.size)))
    stage.use("ring", uniforms={"centre": centre, "radius": radius})
    draw_quad()
