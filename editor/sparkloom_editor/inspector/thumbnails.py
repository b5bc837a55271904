"""Small pictures of textures and meshes. They may be made on any thread."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from sparkloom_sim.geometry.assets import load_image, load_mesh
from sparkloom_sim.geometry.models import particle_model
from sparkloom_sim.nodes.surfaces import PATTERNS
from sparkloom_sim.textures.sheets import CLOUDS, GLOWS

SIDE = 112  # twice the size that it shows at, for dense screens
SAMPLES = 150_000
# Rows are right, down and towards the eye, which is above and to one side.
EYE = np.array([[0.8, 0, -0.6], [0.27, -0.89, 0.36], [0.54, 0.45, 0.71]])
LAMP = np.array([-0.36, -0.66, 0.66])


def texture_thumbnail(texture: str, *, is_file: bool) -> Image.Image:
    """Raises EffectError if a file cannot be read."""
    if is_file:
        pixels = load_image(texture)
        high_bytes = (pixels >> 8 * (pixels.itemsize - 1)).astype(np.uint8)
        return ImageOps.pad(Image.fromarray(high_bytes), (SIDE, SIDE))
    if texture in CLOUDS:
        return _grey(np.ones(1), CLOUDS[texture](0, 1)[..., 3])
    x, y = np.meshgrid(*[np.linspace(-1, 1, SIDE + 2)[1:-1]] * 2)
    if texture in PATTERNS:
        bands = {"checks": x * 4 // 1 + y * 4 // 1, "stripes": (y + 1) * 3.5 // 1}.get(texture, 0 * x)
        return _grey(1 - 0.7 * (bands % 2), np.ones(1))
    radius = np.hypot(x, y)
    opacity = GLOWS[texture]() if texture in GLOWS else (1 - radius**2).clip(0) ** 2
    return _grey(np.ones(1), np.ones_like(radius) if texture == "square" else opacity)


def mesh_thumbnail(mesh: str, *, is_file: bool) -> Image.Image:
    """Scatters points over the surface, so the time hardly depends on the number of triangles."""
    corners = (
        load_mesh(mesh).corners if is_file else particle_model(mesh)[..., :3].reshape(-1, 3, 3)
    ) @ EYE.T
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas, chance = np.linalg.norm(normals, axis=1), np.random.default_rng(0)
    faces = chance.choice(len(areas), SAMPLES, p=areas / areas.sum())
    points = np.einsum("nc,nck->nk", chance.dirichlet([1, 1, 1], SAMPLES), corners[faces])
    low, high = points[:, :2].min(axis=0), points[:, :2].max(axis=0)
    pixels = ((points[:, :2] - (low + high) / 2) / max(*(high - low), 1e-30) * 0.88 + 0.5) * SIDE
    far_first = points[:, 2].argsort()
    x, y = pixels[far_first].astype(int).T
    shade = np.zeros((SIDE, SIDE))
    shade[y, x] = 0.3 + 0.7 * (np.abs(normals[faces] @ LAMP) / areas[faces])[far_first]
    return _grey(shade, shade > 0)


def _grey(shade: NDArray[np.floating], opacity: NDArray[np.floating] | NDArray[np.bool_]) -> Image.Image:
    channels = np.stack(np.broadcast_arrays(shade, opacity), axis=-1).clip(0, 1)
    return Image.fromarray((channels * 255).astype(np.uint8)).convert("RGBA").resize((SIDE, SIDE))
