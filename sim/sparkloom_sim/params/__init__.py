"""Parameters: their kinds, and the values that they hold."""

from sparkloom_sim.params.assets import Asset
from sparkloom_sim.params.kinds import (
    FIXED,
    OVER_TIME,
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
)
from sparkloom_sim.params.values import EASES, Key, Keys, Range, colour_channels, ease_weights, to_json

__all__ = [
    "EASES",
    "FIXED",
    "OVER_TIME",
    "Asset",
    "Choice",
    "Colour",
    "Curve",
    "Gradient",
    "Key",
    "Keys",
    "Number",
    "Param",
    "Range",
    "Scale",
    "Text",
    "Toggle",
    "Varying",
    "Vector",
    "colour_channels",
    "ease_weights",
    "to_json",
]
