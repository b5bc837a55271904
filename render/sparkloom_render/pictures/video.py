from sparkloom_render.pictures.format import PictureFormat
from sparkloom_render.pictures.options import FPS, QUALITY, picture_params


class Mp4(PictureFormat):
    """H.264 video, which plays nearly everywhere. It has no transparency."""

    name = "mp4"
    label = "MP4 video"
    suffixes = (".mp4",)
    params = picture_params((1280, 720), "opaque", "black", fps=FPS, quality=QUALITY)


class Webm(PictureFormat):
    """VP9 video, which can be transparent."""

    name = "webm"
    label = "WebM video"
    suffixes = (".webm",)
    params = picture_params((1280, 720), fps=FPS, quality=QUALITY)
