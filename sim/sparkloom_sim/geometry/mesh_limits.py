"""How large a mesh may be."""

from sparkloom_sim.errors import EffectError

MOST_BYTES = 512 * 2**20  # of a mesh with its buffers, or of an image
MOST_TRIANGLES = 2_000_000
MOST_SIMULATED_TRIANGLES = 200_000  # as cloth or a body
MOST_VERTICES = 24_000_000  # counted again for each part that uses them
MOST_PARTS = 20_000
CUT_SHORT = "is cut short. Copy or export it again."


def check_counts(*, triangles: int = 0, vertices: int = 0, parts: int = 0) -> None:
    for count, most, what in (
        (triangles, MOST_TRIANGLES, "triangles"),
        (vertices, MOST_VERTICES, "vertices"),
        (parts, MOST_PARTS, "parts"),
    ):
        if count > most:
            raise EffectError(f"has more than {most:,} {what}.")


def check_simulable(triangles: int) -> None:
    if triangles > MOST_SIMULATED_TRIANGLES:
        raise EffectError(f"can simulate a mesh of at most {MOST_SIMULATED_TRIANGLES:,} triangles.")
