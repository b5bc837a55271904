"""Writes lines of LLVM IR that work on vectors of a given width."""

import itertools
from collections.abc import Iterable


def vector_constant(numbers: Iterable[int]) -> str:
    return "<" + ", ".join(f"i32 {number}" for number in numbers) + ">"


class Builder:
    """A mask is lanes of 0 or -1, as the processor's comparisons give them. Flags are lanes of one bit."""

    def __init__(self, lanes: int) -> None:
        self.lanes = lanes
        self.floats, self.ints = f"<{lanes} x float>", f"<{lanes} x i32>"
        self.lines: list[str] = []
        self.label = "start"
        self._names = itertools.count()

    def name(self, stem: str) -> str:
        return f"{stem}{next(self._names)}"

    def let(self, code: str) -> str:
        name = self.name("%t")
        self.lines.append(f"{name} = {code}")
        return name

    def branch(self, condition: str, yes: str, no: str, then: str) -> None:
        """Ends the current block and starts the one called `then`."""
        self.lines += f"br i1 {condition}, label %{yes}, label %{no}", f"{then}:"
        self.label = then

    def jump(self, to: str) -> None:
        self.lines += f"br label %{to}", f"{to}:"
        self.label = to

    def take_lines(self, next_label: str) -> str:
        lines, self.lines, self.label = self.lines, [], next_label
        return "\n".join(lines)

    def at(self, element: str, base: str, index: str | int) -> str:
        return self.let(f"getelementptr {element}, ptr {base}, i64 {index}")

    def load(self, element: str, base: str, index: str | int) -> str:
        return self.let(f"load {element}, ptr {self.at(element, base, index)}")

    def lane(self, vector: str, lane: int) -> str:
        """One of a vector of integers, as an index."""
        return self.let(f"zext i32 {self.let(f'extractelement {self.ints} {vector}, i32 {lane}')} to i64")

    def splat(self, scalar: str, value: str) -> str:
        vector = f"<{self.lanes} x {scalar}>"
        first = self.let(f"insertelement {vector} poison, {scalar} {value}, i32 0")
        return self.let(f"shufflevector {vector} {first}, {vector} poison, {self.ints} zeroinitializer")

    def mask(self, comparison: str) -> str:
        return self.let(f"sext <{self.lanes} x i1> {self.let(comparison)} to {self.ints}")

    def first_lanes(self, count: str) -> str:
        limit = self.splat("i32", self.let(f"trunc i64 {count} to i32"))
        return self.mask(f"icmp slt {self.ints} {vector_constant(range(self.lanes))}, {limit}")

    def flags(self, mask: str) -> str:
        return f"<{self.lanes} x i1> {self.let(f'icmp slt {self.ints} {mask}, zeroinitializer')}"

    def bits(self, mask: str) -> str:
        return self.let(f"bitcast {self.flags(mask)} to i{self.lanes}")

    def any(self, mask: str) -> str:
        return self.let(f"icmp ne i{self.lanes} {self.bits(mask)}, 0")

    def fetch_four(self, base: str, width: int, rows: str) -> list[str]:
        """Loads four neighbouring floats for each lane and transposes them, which beats four gathers."""
        loaded = [
            self.let(
                f"load <4 x float>, ptr {self.at(f'[{width} x float]', base, self.lane(rows, lane))}, align 4"
            )
            for lane in range(self.lanes)
        ]
        size = 4

        def shuffle(a: str, b: str, order: list[int]) -> str:
            vector = f"<{size} x float>"
            return self.let(
                f"shufflevector {vector} {a}, {vector} {b}, <{len(order)} x i32> {vector_constant(order)}"
            )

        while size < self.lanes:  # ends with lanes 0, 4, 8... in one vector, lanes 1, 5, 9... in the next
            pairs = [
                (group + lane, group + lane + 4) for group in range(0, len(loaded), 8) for lane in range(4)
            ]
            loaded = [shuffle(loaded[a], loaded[b], list(range(2 * size))) for a, b in pairs]
            size *= 2

        def weave(a: str, b: str, pattern: tuple[int, ...]) -> str:
            return shuffle(
                a, b, [quad + pick % 4 + pick // 4 * size for quad in range(0, size, 4) for pick in pattern]
            )

        halves = [
            [weave(loaded[i], loaded[i + 1], pattern) for i in (0, 2)]
            for pattern in ((0, 4, 1, 5), (2, 6, 3, 7))
        ]
        return [weave(a, b, pattern) for a, b in halves for pattern in ((0, 1, 4, 5), (2, 3, 6, 7))]
