"""The kinds of parameter that only exports have."""

import re
from typing import Any

from sparkloom_sim.params.kinds import Param, parse_list, refuse


class Pair(Param[tuple[int, int]]):
    """Two counts from 1 to `high`, across and then down. It may be spelled as in `1280x720`."""

    def __init__(self, default: tuple[int, int], help: str, *, high: int, **rest: Any) -> None:
        self.low, self.high, self._example = 1, high, "{}x{}".format(*default)
        super().__init__(default, help, **rest)

    def _parse(self, raw: Any) -> tuple[int, int]:
        expected = f"two whole numbers, as in {self._example}"
        spelled = isinstance(raw, str) and re.fullmatch(" *([0-9]{1,20}) *[xX×] *([0-9]{1,20}) *", raw)
        items = map(int, spelled.groups()) if spelled else parse_list(raw, expected, (2,))
        across, down = items
        if not all(count in range(self.low, self.high + 1) for count in (across, down)):
            raise refuse(f"whole numbers from {self.low} to {self.high}", raw)
        return int(across), int(down)
