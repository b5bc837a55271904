from sparkloom_render.pictures.format import PictureFormat
from sparkloom_render.pictures.options import picture_params
from sparkloom_sim.exchange.options import Pair
from sparkloom_sim.params import FIXED, Number, Toggle


class Flipbook(PictureFormat):
    """A sheet of tiles for a game engine, with a JSON file that describes them."""

    name = "flipbook"
    label = "Flipbook sheet"
    suffixes = (".png", ".exr", ".tga", ".tif", ".tiff", ".webp", ".jpg", ".jpeg", ".bmp")
    params = picture_params(
        (256, 256),
        flipbook=Pair((8, 8), "Columns and rows of tiles, which are spread evenly over the frames.", high=64),
        padding=Number(
            2, "An empty border inside each tile.", unit="px", low=0, high=64, whole=True, modes=FIXED
        ),
        motion_vectors=Toggle(False, "Also write a sheet of the motion from each tile to the next."),
    )
