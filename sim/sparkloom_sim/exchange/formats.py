"""The formats that need no drawing. `sparkloom_render.FORMATS` has these and the pictures."""

from sparkloom_sim.exchange.registry import Registry

FORMATS = Registry([])
export = FORMATS.export
