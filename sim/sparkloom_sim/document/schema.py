"""The JSON Schema of effect files, derived from the declarations."""

from collections.abc import Iterable, Mapping
from typing import Any

from sparkloom_sim.document.effect import NAME
from sparkloom_sim.document.graph import MOST_NODES
from sparkloom_sim.document.settings import SETTINGS
from sparkloom_sim.document.storage import FORMAT, VERSION
from sparkloom_sim.nodes import NodeType
from sparkloom_sim.nodes.grouping import GROUP_PREFIX
from sparkloom_sim.params import (
    EASES,
    Asset,
    Choice,
    Colour,
    Curve,
    Gradient,
    Number,
    Param,
    Scale,
    Text,
    Toggle,
    Varying,
    Vector,
    to_json,
)
from sparkloom_sim.params.kinds import LARGEST, MOST_KEYS

Schema = dict[str, Any]


def effect_schema(declarations: Iterable[type[NodeType]]) -> Schema:
    """It checks each value. Only loading checks that ids are unique and that links fit."""
    types, shared = {declaration.type: declaration for declaration in declarations}, _Shared()
    node = _object(
        {
            "id": {"type": "string", "minLength": 1, "maxLength": 200, "pattern": "^[^/\\u0000-\\u001f]*$"},
            "type": {"anyOf": [{"enum": list(types)}, {"type": "string", "pattern": f"^{GROUP_PREFIX}"}]},
            "name": shared.constant(NAME),
            "muted": {"type": "boolean"},
            "at": {"anyOf": [_list(_number(), 2), {"type": "null"}]},
            "params": {"type": "object"},
        },
        required=["id", "type"],
        allOf=[
            {"if": {"properties": {"type": {"const": type}}}, "then": {"properties": {"params": _to(type)}}}
            for type in types
        ],
    )
    graph = {
        "nodes": {"type": "array", "items": _to("Node"), "maxItems": MOST_NODES},
        "links": {"type": "array", "items": _list({"type": "string", "pattern": "\\."}, 2)},
    }
    effect = {
        "$schema": {"type": "string"},
        "format": {"const": FORMAT},
        "version": {"const": VERSION},
        "name": shared.param(NAME),
        "settings": shared.params(SETTINGS),
        **graph,
        "groups": {"type": "object", "additionalProperties": _object(graph)},
    }
    params = {type: {"description": each.help, **shared.params(each.params)} for type, each in types.items()}
    return {
        "$schema": "http://json-schema.org/draft-07/schema#",
        "title": "Sparkloom effect",
        **_object(effect, required=["format"]),
        "definitions": {"Node": node, **params, **shared.definitions},
    }


class _Shared:
    """Many parameters take the same values, so each kind of value is defined once."""

    def __init__(self) -> None:
        ease = {"anyOf": [{"enum": list(EASES)}, _list(_number(-100, 100), 2)]}
        self.definitions: dict[str, Schema] = {"Ease": ease}

    def params(self, params: Mapping[str, Param[Any]]) -> Schema:
        return _object({name: self.param(param) for name, param in params.items()})

    def param(self, param: Param[Any]) -> Schema:
        constant = self.constant(param)
        forms = [constant]
        if isinstance(param, Varying):
            name = constant["$ref"].rpartition("/")[2]
            varying = {"range": _list(constant, 2), "keys": _keys(constant)}
            forms += [
                self._named(f"{name}_{mode}", _object({mode: form}, required=[mode]))
                for mode, form in varying.items()
                if mode in param.modes
            ]
        forms += [{"type": "null"}] * param.optional
        unit = f" ({param.unit})" if param.unit else ""
        return {"description": param.help + unit, "default": to_json(param.default), "anyOf": forms}

    def constant(self, param: Param[Any]) -> Schema:
        match param:
            case Number(low=low, high=high, whole=whole):
                name = f"{'Whole' if whole else 'Number'}_from_{low:.10g}_to_{high:.10g}"
                return self._named(name, _number(low, high) | ({"type": "integer"} if whole else {}))
            case Scale():
                return self._named("Scale", {"anyOf": [_number(1e-6), _list(_number(1e-6), 3)]})
            case Vector():
                return self._named("Vector", _list(_number(), 3))
            case Colour():
                return self._colour()
            case Curve():
                return self._named("Curve", _keys(_number()))
            case Gradient():
                return self._named("Gradient", _keys(self._colour()))
            case Choice(options=options):
                return {"enum": list(options)}
            case Toggle():
                return {"type": "boolean"}
            case Asset(built_in=built_in) if built_in:
                return {"anyOf": [{"enum": list(built_in)}, {"type": "string", "pattern": "[^/]\\.[^/.]+$"}]}
            case Text():
                return {"type": "string", "maxLength": param.longest}
        raise TypeError(f"{type(param).__name__} parameters need a case in {__name__}.")

    def _colour(self) -> Schema:
        pattern = "^\\s*#([0-9a-fA-F]{3,4}|([0-9a-fA-F]{2}){3,4})\\s*$"
        return self._named("Colour", {"type": "string", "pattern": pattern})

    def _named(self, name: str, schema: Schema) -> Schema:
        self.definitions[name] = schema
        return _to(name)


def _to(name: str) -> Schema:
    return {"$ref": f"#/definitions/{name}"}


def _object(properties: Schema, **rest: Any) -> Schema:
    return {"type": "object", "properties": properties, "additionalProperties": False, **rest}


def _list(item: Schema, length: int) -> Schema:
    return {"type": "array", "items": item, "minItems": length, "maxItems": length}


def _number(low: float = -LARGEST, high: float = LARGEST) -> Schema:
    return {"type": "number", "minimum": to_json(low), "maximum": to_json(high)}


def _keys(value: Schema) -> Schema:
    key = {"type": "array", "items": [_number(), value, _to("Ease")], "minItems": 2, "maxItems": 3}
    return {"type": "array", "items": key, "minItems": 1, "maxItems": MOST_KEYS}
