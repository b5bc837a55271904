"""Command-line flags for the options that formats declare."""

import argparse
import re
from collections.abc import Mapping
from functools import partial
from typing import Any

from sparkloom_sim import EffectError
from sparkloom_sim.exchange.options import Pair
from sparkloom_sim.exchange.registry import Registry
from sparkloom_sim.params import Choice, Number, Param, Toggle, Vector

_PREFIX = "option:"  # keeps them apart from the command's own arguments


def flag(name: str) -> str:
    return f"--{name.replace('_', '-')}"


def add_flags(parser: argparse.ArgumentParser, formats: Registry) -> None:
    """One flag for each name, however many formats have it."""
    group = parser.add_argument_group("options of the formats")
    for name in dict.fromkeys(name for each in formats.values() for name in each.params):
        owners = {each.name: each.params[name] for each in formats.values() if name in each.params}
        first = next(iter(owners.values()))
        reading: dict[str, Any] = {"type": partial(_read, owners), "metavar": _placeholder(owners)}
        group.add_argument(
            flag(name),
            dest=_PREFIX + name,
            default=argparse.SUPPRESS,
            help=_help(owners, len(formats)).replace("%", "%%"),
            **({"action": argparse.BooleanOptionalAction} if isinstance(first, Toggle) else reading),
        )


def given_flags(options: argparse.Namespace) -> dict[str, Any]:
    return {
        key.removeprefix(_PREFIX): value for key, value in vars(options).items() if key.startswith(_PREFIX)
    }


def spelled(value: Any) -> str:
    if isinstance(value, bool) or value is None:
        return "on" if value else "off"
    if isinstance(value, tuple):
        return ("x" if len(value) == 2 else ",").join(map(spelled, value))
    return f"{value:g}" if isinstance(value, float) else str(value)


def _read(owners: Mapping[str, Param[Any]], text: str) -> Any:
    """The format is not chosen yet, so this refuses only what none of them would take."""
    problems = []
    for param in owners.values():
        try:
            return param.parse(_raw(param, text))
        except EffectError as error:
            problems.append(error.reason)
    raise argparse.ArgumentTypeError(problems[0])


def _raw(param: Param[Any], text: str) -> Any:
    if not isinstance(param, Number | Vector):
        return text
    try:
        numbers = [int(part) if re.fullmatch("-?[0-9]+", part) else float(part) for part in text.split(",")]
    except ValueError:
        return text
    return numbers if len(numbers) > 1 else numbers[0]


def _placeholder(owners: Mapping[str, Param[Any]]) -> str:
    choices = [choice for param in owners.values() if isinstance(param, Choice) for choice in param.options]
    first = next(iter(owners.values()))
    kinds = {Pair: "WxH" if first.unit else "CxR", Number: "N", Vector: "X,Y,Z"}
    plain = next((word for kind, word in kinds.items() if isinstance(first, kind)), "TEXT")
    return "|".join(dict.fromkeys(choices)) or plain


def _help(owners: Mapping[str, Param[Any]], formats: int) -> str:
    by_default: dict[str, list[str]] = {}
    for name, param in owners.items():
        by_default.setdefault(spelled(param.default), []).append(name)
    if len(by_default) == 1:
        only = f"{', '.join(owners)}; " if len(owners) < formats else ""
        defaults = f"{only}default: {next(iter(by_default))}"
    else:
        defaults = "default: " + "; ".join(
            f"{value} for {', '.join(names)}" for value, names in by_default.items()
        )
    return f"{next(iter(owners.values())).help} ({defaults})"
