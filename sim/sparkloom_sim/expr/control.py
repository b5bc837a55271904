"""Bounded loops, and the records that a kernel hands back about single particles."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TypeVar

from sparkloom_sim.expr.trace import FALSE, Expr
from sparkloom_sim.expr.vectors import leaves, map_leaves

T = TypeVar("T")


@dataclass(eq=False)
class Record:
    queue: Hashable
    fields: Mapping[str, Expr]


@dataclass(eq=False)
class Scope:
    """A kernel's body or a loop's. `effects` run even if no output needs them."""

    effects: list[Record | Loop] = field(default_factory=list)


@dataclass(eq=False, kw_only=True)
class Loop(Scope):
    outer: Scope | None
    limit: int
    enter: Expr
    again: Expr = FALSE
    initial: list[Expr] = field(default_factory=list)
    variables: list[Expr] = field(default_factory=list)
    updated: list[Expr] = field(default_factory=list)


_scope: ContextVar[Scope | None] = ContextVar("scope", default=None)


@contextmanager
def tracing(scope: Scope) -> Iterator[Scope]:
    """Collects into `scope` the records that are traced inside the block."""
    token = _scope.set(scope)
    try:
        yield scope
    finally:
        _scope.reset(token)


def repeat(enter: Expr, state: T, body: Callable[[T], tuple[T, Expr]], limit: int) -> T:
    """For particles where `enter` holds, runs `state, again = body(state)` until `again` fails.

    It runs at most `limit` times, and costs nothing where no nearby particle enters.
    """
    if enter.is_constant(False):
        return state
    loop = Loop(outer=_scope.get(), limit=limit, enter=enter)

    def declare(initial: Expr) -> Expr:
        loop.variables.append(Expr("variable", initial.kind, data=(loop, len(loop.initial))))
        loop.initial.append(initial)
        return loop.variables[-1]

    variables = map_leaves(declare, state)
    with tracing(loop):
        updated, loop.again = body(variables)
    if loop.again.is_constant(False):
        loop.limit = 1
    loop.updated = leaves(map_leaves(lambda _, new: new, variables, updated))
    if loop.effects:
        _add_effect(loop)

    def result(variable: Expr, new: Expr, initial: Expr) -> Expr:
        return initial if new is variable else Expr("result", variable.kind, data=variable.data)

    return map_leaves(result, variables, updated, state)


def when(condition: Expr, compute: Callable[[], T], otherwise: T) -> T:
    """Like `select`, but skips the work of `compute` where it can."""
    return repeat(condition, otherwise, lambda _: (compute(), FALSE), limit=1)


def record(queue: Hashable, condition: Expr, fields: Callable[[], Mapping[str, Expr]]) -> None:
    """Adds a record to `queue` for each particle where `condition` holds."""

    def add() -> tuple[()]:
        _add_effect(Record(queue, fields()))
        return ()

    when(condition, add, ())


def _add_effect(effect: Record | Loop) -> None:
    scope = _scope.get()
    if scope is None:
        raise RuntimeError("Records can only be traced inside tracing().")
    scope.effects.append(effect)


def current_scope() -> Scope | None:
    return _scope.get()
