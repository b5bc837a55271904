"""The formats that need no drawing. `sparkloom_render.FORMATS` has these and the pictures."""

from sparkloom_sim.exchange.bundle import Bundle
from sparkloom_sim.exchange.godot.format import GodotScene
from sparkloom_sim.exchange.registry import Registry
from sparkloom_sim.exchange.tables import Csv, Npz, Ply
from sparkloom_sim.exchange.usd import Usd
from sparkloom_sim.exchange.vat import Vat

FORMATS = Registry([Usd, Ply, Csv, Npz, Vat, GodotScene, Bundle])
export = FORMATS.export
