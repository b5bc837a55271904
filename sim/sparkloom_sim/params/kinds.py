"""Parameter declarations: what a value may be, how it reads from a file, and how it enters the maths."""

from __future__ import annotations

import copy
import math
import numbers
import re
import reprlib
from collections.abc import Callable, Collection, Hashable, Mapping, Sequence
from typing import Any, ClassVar, Generic, Protocol, Self, TypeVar, overload

import numpy as np

from sparkloom_sim.errors import EffectError, suggest
from sparkloom_sim.expr.random import Dice
from sparkloom_sim.expr.trace import Expr, clamp, maximum, minimum, uniform
from sparkloom_sim.expr.vectors import Rgba, Value, Vec3, convert, leaves, mix
from sparkloom_sim.params.interpolation import interpolate
from sparkloom_sim.params.values import EASES, Key, Keys, Range, colour_channels

T = TypeVar("T")
Traced = TypeVar("Traced", Expr, Vec3, Rgba)

LARGEST = 1e9  # squares and sums of such numbers stay well inside float32
MOST_KEYS = 10_000
ANY_MODE = frozenset({"range", "keys", "wire"})
OVER_TIME = frozenset({"keys", "wire"})
FIXED: frozenset[str] = frozenset()


class Reader(Protocol):
    """The node through which a parameter is read while its maths is traced."""

    @property
    def id(self) -> str: ...
    @property
    def time(self) -> Expr: ...
    def stored(self, param: str) -> Any: ...
    def held(self, param: str) -> Any: ...
    def wired(self, param: str) -> Value | None: ...
    def dice(self, purpose: str) -> Dice: ...


class Param(Generic[T]):
    """A class attribute of a node type. Read on a node, it gives the value that the maths needs.

    `modes` are the forms it may take besides a constant. An `optional` one may be None, for off.
    `when` names other parameters, and the values of theirs under which this one matters.
    """

    modes: frozenset[str] = FIXED
    name = ""

    def __init__(
        self,
        default: Any,
        help: str,
        *,
        unit: str = "",
        group: str = "",
        optional: bool = False,
        when: Mapping[str, Collection[Any]] | None = None,
    ) -> None:
        self.help, self.unit, self.group, self.when = help, unit, group, when or {}
        self.optional = optional
        self.suggested = self.parse(default)  # what an optional parameter starts at once turned on
        self.default: Any = None if optional else self.suggested

    def __set_name__(self, owner: type, name: str) -> None:
        self.name = name

    @overload
    def __get__(self, node: None, owner: type) -> Self: ...
    @overload
    def __get__(self, node: Reader, owner: type) -> T: ...
    def __get__(self, node: Reader | None, owner: type) -> Self | T:
        return self if node is None else self.read(node)

    @property
    def label(self) -> str:
        return self.name.replace("_", " ").capitalize()

    def changed(self, **attributes: Any) -> Self:
        """A copy, for a node type that shares this parameter with another but for some detail."""
        twin = copy.copy(self)
        vars(twin).update(attributes)
        if attributes.get("default") is not None:
            twin.suggested = twin.default
        return twin

    def applies(self, params: Mapping[str, Any]) -> bool:
        return all(params[name] in values for name, values in self.when.items())

    def parse(self, raw: Any) -> Any:
        """The stored form of a value from a file or a caller. Raises EffectError if it is not allowed."""
        if raw is None and self.optional:
            return None
        return self._parse(raw)

    def _parse(self, raw: Any) -> Any:
        raise NotImplementedError

    def read(self, node: Reader) -> T:
        return node.stored(self.name)  # type: ignore[no-any-return]


def refuse(expected: str, raw: Any) -> EffectError:
    return EffectError(f"expected {expected}, got {reprlib.repr(raw)}.")


def parse_number(raw: Any, low: float = -LARGEST, high: float = LARGEST) -> float:
    if isinstance(raw, bool) or not isinstance(raw, numbers.Real) or raw != raw:
        raise refuse("a number", raw)
    if not low <= raw <= high:  # type: ignore[operator]
        bound = f"at least {low:,.10g}" if raw < low else f"at most {high:,.10g}"
        raise refuse(bound, raw)
    return float(raw)


def parse_list(raw: Any, expected: str, lengths: Collection[int]) -> list[Any]:
    items = raw.tolist() if isinstance(raw, np.ndarray) else raw
    if not isinstance(items, list | tuple) or len(items) not in lengths:
        raise refuse(expected, raw)
    return list(items)


def _parse_colour(raw: Any) -> str:
    if not isinstance(raw, str) or not re.fullmatch(
        r"#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})", raw.strip()
    ):
        raise refuse("a colour such as #ff8800 or #ff880080", raw)
    digits = raw.strip()[1:].lower()
    if len(digits) <= 4:
        digits = "".join(digit * 2 for digit in digits)
    return "#" + digits.ljust(8, "f")


def _parse_keys(raw: Any, parse_value: Callable[[Any], Any]) -> tuple[Key, ...]:
    keys = []
    for item in parse_list(raw, f"a list of 1 to {MOST_KEYS:,} points", range(1, MOST_KEYS + 1)):
        time, value, ease = [*parse_list(item, "[time, value] or [time, value, ease]", (2, 3)), "linear"][:3]
        if not isinstance(ease, str):
            slopes = parse_list(ease, "the name of an ease, or two slopes", (2,))
            ease = tuple(parse_number(slope, -100, 100) for slope in slopes)
        elif ease not in EASES:
            raise EffectError(f"unknown ease {reprlib.repr(ease)}. {suggest(ease, EASES)}")
        keys.append(Key(parse_number(time), parse_value(value), ease))
    return tuple(sorted(keys, key=lambda key: key.time))


def _may_overshoot(keys: Sequence[Key]) -> bool:
    return not all(isinstance(key.ease, str) for key in keys)


class Varying(Param[Traced]):
    """A number, vector or colour that may also be a random range, keyframes or a wire."""

    traced_type: type[Traced]

    def __init__(self, default: Any, help: str, *, modes: frozenset[str] = ANY_MODE, **options: Any) -> None:
        self.modes = modes
        super().__init__(default, help, **options)

    def parse_constant(self, raw: Any) -> Any:
        raise NotImplementedError

    def channels(self, value: Any) -> Sequence[float]:
        return value  # type: ignore[no-any-return]

    def _parse(self, raw: Any) -> Any:
        if isinstance(raw, Range):
            raw = {"range": (raw.low, raw.high)}
        elif isinstance(raw, Keys):
            raw = {"keys": raw.keys}
        if not isinstance(raw, dict):
            return self.parse_constant(raw)
        if set(raw) not in ({"range"}, {"keys"}):
            raise refuse('a constant, {"range": [low, high]} or {"keys": [[seconds, value], ...]}', raw)
        ((mode, content),) = raw.items()
        if mode not in self.modes:
            raise EffectError(f"this parameter cannot take {'a range' if mode == 'range' else 'keys'}.")
        if mode == "keys":
            return Keys(_parse_keys(content, self.parse_constant))
        return Range(*map(self.parse_constant, parse_list(content, "[low, high]", (2,))))

    def read(self, node: Reader) -> Traced:
        if (wired := node.wired(self.name)) is not None:
            return self._limit(convert(wired, self.traced_type))
        name = (node.id, self.name)
        match node.held(self.name):
            case Keys(keys):
                keyed = self._build(interpolate(name, keys, self.channels, node.time))
                return self._limit(keyed) if _may_overshoot(keys) else keyed
            case Range():
                return self._between(*self.ends(node), node.dice(self.name))
            case value:
                return self._uniform(name, self.suggested if value is None else value)

    def ends(self, node: Reader) -> tuple[Traced, Traced]:
        """The two ends of a value that is a range."""
        name, value = (node.id, self.name), node.held(self.name)
        return self._uniform((name, "low"), value.low), self._uniform((name, "high"), value.high)

    def _build(self, parts: list[Expr]) -> Traced:
        return parts[0] if self.traced_type is Expr else self.traced_type(*parts)  # type: ignore[return-value,arg-type]

    def _uniform(self, name: Hashable, value: Any) -> Traced:
        return self._build([uniform((name, index), part) for index, part in enumerate(self.channels(value))])

    def _between(self, low: Traced, high: Traced, dice: Dice) -> Traced:
        return self._build([mix(a, b, dice.unit()) for a, b in zip(leaves(low), leaves(high), strict=True)])

    def _limit(self, value: Traced) -> Traced:
        return value


class Number(Varying[Expr]):
    """`low` and `high` refuse what is meaningless. `slider` is only the range worth dragging over."""

    traced_type = Expr

    def __init__(
        self,
        default: float,
        help: str,
        *,
        low: float = -LARGEST,
        high: float = LARGEST,
        slider: tuple[float, float] | None = None,
        whole: bool = False,
        **options: Any,
    ) -> None:
        self.low, self.high, self.whole = low, high, whole
        self.slider = slider or (max(low, -10), high if high < LARGEST else 10)
        super().__init__(default, help, **options)

    def parse_constant(self, raw: Any) -> float:
        number = parse_number(raw, self.low, self.high)
        if self.whole and number != math.floor(number):
            raise refuse("a whole number", raw)
        return int(number) if self.whole else number

    def channels(self, value: float) -> Sequence[float]:
        return (value,)

    def _limit(self, value: Expr) -> Expr:
        if self.low > -LARGEST:
            value = maximum(value, self.low)
        # With no limit at all, NaN passes on, so that what it breaks is removed and reported.
        return minimum(value, self.high) if self.high < LARGEST or self.low > -LARGEST else value


class Vector(Varying[Vec3]):
    """A range picks each component on its own, so it fills a box."""

    traced_type = Vec3

    def parse_constant(self, raw: Any) -> tuple[float, ...]:
        return tuple(map(parse_number, parse_list(raw, "three numbers, [x, y, z]", (3,))))


class Scale(Vector):
    """A positive factor for each axis. One number stands for all three."""

    def parse_constant(self, raw: Any) -> tuple[float, ...]:
        factors = super().parse_constant([raw] * 3 if isinstance(raw, numbers.Real) else raw)
        return tuple(parse_number(factor, 1e-6) for factor in factors)

    def _limit(self, value: Vec3) -> Vec3:
        return value.map(lambda factor: maximum(factor, 1e-6))


class Colour(Varying[Rgba]):
    """Stored as `#rrggbbaa`. A range picks a point on the line between its two colours."""

    traced_type = Rgba

    def parse_constant(self, raw: Any) -> str:
        return _parse_colour(raw)

    def channels(self, value: str) -> Sequence[float]:
        return colour_channels(value)

    def _between(self, low: Rgba, high: Rgba, dice: Dice) -> Rgba:
        return mix(low, high, dice.unit())

    def _limit(self, value: Rgba) -> Rgba:
        return value.map(clamp)


class Curve(Param[Callable[[Expr], Expr]]):
    """Stored as a tuple of Key. The maths calls it as a function."""

    def _parse(self, raw: Any) -> tuple[Key, ...]:
        return _parse_keys(raw, parse_number)

    def read(self, node: Reader) -> Callable[[Expr], Expr]:
        return lambda at: interpolate((node.id, self.name), node.held(self.name), lambda y: (y,), at)[0]


class Gradient(Param[Callable[[Expr], Rgba]]):
    """Stored as a tuple of Key. The maths calls it as a function. It blends in sRGB."""

    def _parse(self, raw: Any) -> tuple[Key, ...]:
        return _parse_keys(raw, _parse_colour)

    def read(self, node: Reader) -> Callable[[Expr], Rgba]:
        keys = node.held(self.name)

        def colour(at: Expr) -> Rgba:
            blend = Rgba(*interpolate((node.id, self.name), keys, colour_channels, at))
            return blend.map(clamp) if _may_overshoot(keys) else blend

        return colour


class Choice(Param[str]):
    def __init__(self, default: str, help: str, *, options: Collection[str], **rest: Any) -> None:
        self.options = tuple(options)
        super().__init__(default, help, **rest)

    def _parse(self, raw: Any) -> str:
        if raw not in self.options:
            raise EffectError(f"unknown choice {reprlib.repr(raw)}. {suggest(raw, self.options)}")
        return str(raw)


class Toggle(Param[bool]):
    def _parse(self, raw: Any) -> bool:
        if not isinstance(raw, bool):
            raise refuse("true or false", raw)
        return raw


class Text(Param[str]):
    """One line of text."""

    longest: ClassVar[int] = 4096

    def _parse(self, raw: Any) -> str:
        if not isinstance(raw, str) or len(raw) > self.longest or re.search("[\0\ud800-\udfff]", raw):
            raise refuse(f"text of at most {self.longest:,} characters", raw)
        return raw
