"""The kinds of parameter that only exports have."""

import re
from typing import Any

from sparkloom_sim.params.kinds import Param, parse_list, parse_number, refuse


class Pair(Param[tuple[int, int]]):
    """Two counts from 1 to `high`, across and then down. It may be spelled as in `1280x720`."""

    def __init__(self, default: tuple[int, int], help: str, *, high: int, **rest: Any) -> None:
        self.low, self.high = 1, high
        super().__init__(default, help, **rest)

    def _parse(self, raw: Any) -> tuple[int, int]:
        expected = "two whole numbers, as in 16x9"
        spelled = isinstance(raw, str) and re.fullmatch(" *([0-9]{1,20}) *[xX×] *([0-9]{1,20}) *", raw)
        items = map(int, spelled.groups()) if spelled else parse_list(raw, expected, (2,))
        across, down = (parse_number(item, self.low, self.high) for item in items)
        if not (across.is_integer() and down.is_integer()):
            raise refuse(expected, raw)
        return int(across), int(down)
