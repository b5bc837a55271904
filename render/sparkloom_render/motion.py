"""How each particle changes from one frame to a later one, for motion vectors."""

from dataclasses import dataclass

import numpy as np

from sparkloom_render.runs import Column, Run
from sparkloom_sim import Frame

SAME_AGE = 1e-3  # seconds


@dataclass(frozen=True)
class Motion:
    frame: Frame
    later: Frame

    def of(self, run: Run) -> Column:
        """Rows of the shift in x, y and z, the factor of growth, and the turn in radians.

        A particle that dies on the way carries on at its velocity.
        """
        seconds = self.later.time - self.frame.time
        twin = next(
            layer
            for layer in self.later.layers
            if (layer.node, layer.emitter) == (run.layer.node, run.layer.emitter)
        ).particles
        _, rows, twins = np.intersect1d(run.read("id"), twin.id, return_indices=True)
        is_same = np.abs(twin.age[twins] - run.read("age")[rows] - seconds) < SAME_AGE  # a loop reuses ids
        rows, twins = rows[is_same], twins[is_same]

        change = np.zeros((5, run.count), np.float32).T  # the table takes whole columns
        change[:, :3], change[:, 3] = run.read("velocity") * seconds, 1
        with np.errstate(all="ignore"):
            change[rows, :3] = twin.position[twins] - run.read("position")[rows]
            if run.params.get("pixels") is None:
                change[rows, 3] = twin.size[twins] / run.read("size")[rows]
            if "rotation" in run.arrays:
                change[rows, 4] = np.radians(twin.rotation[twins] - run.read("rotation")[rows])
        return np.nan_to_num(change, copy=False, posinf=1, neginf=1)
