"""Every node type: the built-in ones, and those that installed packages add."""

import logging
from collections.abc import Iterator, Mapping
from functools import cache
from importlib import import_module, metadata
from types import ModuleType

from sparkloom_sim.nodes.declaration import Family, NodeType

ENTRY_POINT_GROUP = "sparkloom.nodes"
_BUILT_IN = (
    "emitter",
    "structures",
    "rigid",
    "pins",
    "springs",
    "forces",
    "fields",
    "gravitation",
    "fluid",
    "contacts",
    "flocks",
    "crowds",
    "colliders",
    "life",
    "attributes",
    "paths",
    "renderers",
    "surfaces",
    "inputs",
    "operators",
    "scene",
    "grouping",
    "annotations",
)


@cache
def catalogue() -> Mapping[str, type[NodeType]]:
    """Node types by the name that files use, in palette order."""
    modules = [import_module(f"{__package__}.{name}") for name in _BUILT_IN]
    for entry_point in metadata.entry_points(group=ENTRY_POINT_GROUP):
        try:
            modules.append(import_module(entry_point.module))
        except Exception as error:  # one broken package must not stop effects that do not use it
            logging.getLogger(__name__).warning(
                "The node package '%s' cannot load: %s", entry_point.name, error
            )
    found: dict[str, type[NodeType]] = {}
    for module in modules:
        for declaration in _declared_in(module):
            if found.setdefault(declaration.type, declaration) is not declaration:
                logging.getLogger(__name__).warning(
                    "%s: the node type '%s' is taken.", module.__name__, declaration.type
                )
    return dict(sorted(found.items(), key=lambda item: list(Family).index(item[1].family)))


def _declared_in(module: ModuleType) -> Iterator[type[NodeType]]:
    for value in vars(module).values():
        if isinstance(value, type) and issubclass(value, NodeType) and "type" in vars(value):
            yield value
