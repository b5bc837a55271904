"""How solvers get machine code and threads."""

import hashlib
import inspect
import pickle
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from functools import cache
from pathlib import Path
from typing import Any, TypeAlias, TypeVar

import numba
from numba.core import caching, compiler, event, serialize

from sparkloom_sim.cache import keep, recall
from sparkloom_sim.solvers import compiling

# In native code: a float32, an integer of any width, and a complex64.
Real: TypeAlias = Any
Index: TypeAlias = Any
Planar: TypeAlias = Any

F = TypeVar("F", bound=Callable[..., Any])


class _Announcer(event.Listener):  # type: ignore[misc]
    def on_start(self, _: object) -> None:
        compiling.announce()

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _Announcer())


@cache
def _digest(folder: Path) -> bytes:
    return hashlib.sha256(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py")))).digest()


class _Cache(caching.NullCache):  # type: ignore[misc]
    """Numba's own fails on a full or read-only disk, and misses a change to a helper in another file."""

    def __init__(self, function: Callable[..., Any]) -> None:
        sources = _digest(Path(inspect.getfile(function)).parent) + _digest(Path(__file__).parent)
        self._identity = function.__module__, function.__qualname__, sources

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        content = recall("solvers", self._recipe(signature, context.codegen()))
        return compiler.CompileResult._rebuild(context, *pickle.loads(content)) if content else None

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # addresses that hold only in this process
            keep("solvers", self._recipe(signature, result.codegen), serialize.dumps(result._reduce()))

    def _recipe(self, signature: Any, codegen: Any) -> bytes:
        tools = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        return repr((tools, self._identity, str(signature))).encode()


def native(function: F) -> F:
    """Compiled on first use and cached on disk. With no fast-math, all processors give the same bits."""
    compiled = numba.njit(nogil=True, error_model="numpy")(function)
    compiled._cache = _Cache(function)
    return compiled  # type: ignore[no-any-return]


def inline(function: F) -> F:
    """A helper for native functions. Keep it in their folder or in this one, which their cache watches."""
    unwrapped = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}  # Python must not call it
    return numba.njit(forceinline=True, error_model="numpy", **unwrapped)(function)  # type: ignore[no-any-return]


@cache
def _helpers(count: int) -> ThreadPoolExecutor:
    """Numba's own pool aborts the process when two threads use it at once, as a preview and an export do."""
    return ThreadPoolExecutor(count, "sparkloom-solver")


def in_parallel(threads: int, count: int, least: int, function: Callable[..., object], *args: Any) -> None:
    """Covers `count` items with calls of a native `function(first, past, *args)`, each of `least` or more."""
    parts = min(count // least, 8 * threads)
    if threads < 2 or parts < 2:
        function(0, count, *args)
        return
    ranges = iter([(count * part // parts, count * (part + 1) // parts) for part in range(parts)])

    def work() -> None:
        for first, past in ranges:
            function(first, past, *args)

    shared = [_helpers(threads - 1).submit(work) for _ in range(min(threads, parts) - 1)]
    try:
        work()
    finally:
        wait(joined := [each for each in shared if not each.cancel()])
    for each in joined:
        each.result()
