from sparkloom_render.pictures.format import PictureFormat
from sparkloom_render.pictures.options import picture_params


class Images(PictureFormat):
    """One image, or a numbered sequence. EXR holds linear light, however bright."""

    name = "image"
    label = "Image or sequence"
    suffixes = (".png", ".exr", ".tga", ".tif", ".tiff", ".webp", ".jpg", ".jpeg", ".bmp")
    numbered = True
    params = picture_params((1280, 720))
