"""Every format: the pictures, then the data."""

import sparkloom_sim as sl
from sparkloom_render.pictures.animations import AnimatedWebp, Apng, Gif
from sparkloom_render.pictures.flipbook import Flipbook
from sparkloom_render.pictures.stills import Images
from sparkloom_render.pictures.video import Mp4, Webm
from sparkloom_sim.exchange.registry import Registry

FORMATS = Registry([Images, Flipbook, Mp4, Webm, Gif, Apng, AnimatedWebp, *sl.FORMATS.values()])
export = FORMATS.export
