"""The forms that a parameter's value can take, and the field for each kind of parameter in each form."""

from enum import Enum
from typing import Any

from sparkloom_editor.inspector.assets import AssetField
from sparkloom_editor.inspector.colours import ColourField
from sparkloom_editor.inspector.compound import PairField, RangeField, VectorField
from sparkloom_editor.inspector.curve import CurveCanvas
from sparkloom_editor.inspector.field import (
    ChoiceField,
    Field,
    ParagraphsField,
    TextField,
    ToggleField,
    WireField,
)
from sparkloom_editor.inspector.gradient import GradientCanvas
from sparkloom_editor.inspector.keys import KeyframesField, PointsField
from sparkloom_editor.inspector.numbers import NumberField, Scale
from sparkloom_sim import params
from sparkloom_sim.exchange.options import Pair
from sparkloom_sim.nodes.annotations import Paragraphs
from sparkloom_sim.params import Key, Keys, Param, Range


class Form(Enum):
    """`mode` is its name in a parameter's `modes`."""

    CONSTANT = ("", "Constant", "circle-small")
    RANGE = ("range", "Random Range", "dice-5-outline")
    KEYS = ("keys", "Keyframes", "rhombus")
    WIRE = ("wire", "Wire From…", "transit-connection-horizontal")

    def __init__(self, mode: str, label: str, icon: str) -> None:
        self.mode, self.label, self.icon = mode, label, icon

    @classmethod
    def of(cls, value: Any) -> "Form":
        return (
            cls.RANGE if isinstance(value, Range) else cls.KEYS if isinstance(value, Keys) else cls.CONSTANT
        )


def converted(value: Any, form: Form, duration: float) -> Any:
    """The nearest thing to a value in another form."""
    if Form.of(value) is form:
        return value
    match value:
        case Range(first, last):
            pass
        case Keys(keys):
            first, last = keys[0].value, keys[-1].value
        case _:
            first = last = value
    if form is Form.KEYS:
        return Keys((Key(0, first), Key(duration, last)))
    return Range(first, last) if form is Form.RANGE else first


def field_for(param: Param[Any], form: Form, duration: float) -> Field:
    match form:
        case Form.WIRE:
            return WireField()
        case Form.RANGE:
            return RangeField(_constant_field(param), _constant_field(param))
        case Form.KEYS if isinstance(param, params.Colour):
            return KeyframesField(GradientCanvas(duration), ColourField())
        case Form.KEYS:
            return KeyframesField(CurveCanvas(duration, _scale(param)), _constant_field(param))
    return _constant_field(param)


def _constant_field(param: Param[Any]) -> Field:
    match param:
        case params.Number():
            return NumberField(_scale(param))
        case params.Vector():
            return VectorField(param.unit)
        case Pair():
            return PairField(
                Scale(param.unit, param.low, param.high, (0, max(param.suggested) * 2), whole=True)
            )
        case params.Colour():
            return ColourField()
        case params.Curve():
            scale = Scale(param.unit, slider=(0, 1))
            return PointsField(CurveCanvas(1, scale), NumberField(scale))
        case params.Gradient():
            return PointsField(GradientCanvas(1), ColourField())
        case params.Choice():
            return ChoiceField(param.options)
        case params.Toggle():
            return ToggleField()
        case params.Asset():
            return AssetField(param)
        case Paragraphs():
            return ParagraphsField()
    return TextField()


def _scale(param: Param[Any]) -> Scale:
    if isinstance(param, params.Number):
        return Scale(param.unit, param.low, param.high, param.slider, param.whole, param.slider[0] >= 0)
    return Scale(param.unit)
