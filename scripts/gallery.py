"""Rebuilds the presets' thumbnails, the README's sheet of them, and docs/gallery.md.

Given names of presets, it draws only those. The thumbnails are also the references of the image tests,
so look at what changed before committing.
"""

import sys
from pathlib import Path

from PIL import Image

import sparkloom_sim as sl
from sparkloom_render import Renderer, View
from sparkloom_render.gl.headless import headless_context

ROOT = Path(__file__).parents[1]
THUMBNAILS = ROOT / "effects" / "thumbnails"
THUMBNAIL = (320, 180)
BEST_MOMENTS = {
    "chain": 2.92,
    "contrail": 4,
    "crowds": 4.4,
    "dam_break": 1.35,
    "explosion": 0.48,
    "firework": 3.6,
    "flock": 3.5,
    "grass": 2.2,
    "hourglass": 2.7,
    "hair": 2.2,
    "planet_fire": 4.3,
    "ragdoll": 1,
    "sparks": 2,
}
ON_THE_SHEET = ("campfire", "explosion", "portal", "firework", "flag", "dam_break", "ragdoll", "galaxy")
INTRODUCTION = """# Gallery

`sparkloom NAME` opens a preset, and `sparkloom render NAME -o NAME.png` draws it.
`python scripts/gallery.py` rebuilds this page and its pictures.

| | Preset | What its graph shows |
|---|---|---|
"""


def best_frame(name: str, simulation: sl.Simulation | None = None) -> sl.Frame:
    simulation = simulation or sl.Simulation(sl.load(sl.presets()[name]))
    return simulation.seek(round(BEST_MOMENTS.get(name, 3) * simulation.effect.settings.fps))


def thumbnail(renderer: Renderer, frame: sl.Frame) -> Image.Image:
    doubled = renderer.image(frame, View.of(frame.camera), (2 * THUMBNAIL[0], 2 * THUMBNAIL[1]))
    return Image.fromarray(doubled).convert("RGB").reduce(2)


def page() -> str:
    rows = []
    for name, path in sl.presets().items():
        effect = sl.load(path)
        lesson = effect.node("about").params["text"]
        rows.append(f"| ![{effect.name}](../effects/thumbnails/{name}.webp) | `{name}` | {lesson} |\n")
    return INTRODUCTION + "".join(rows)


def main() -> None:
    with headless_context():
        renderer = Renderer()
        for name in sys.argv[1:] or sl.presets():
            thumbnail(renderer, best_frame(name)).save(THUMBNAILS / f"{name}.webp", quality=90)
    width, height = THUMBNAIL
    sheet = Image.new("RGB", (4 * width, 2 * height))
    for place, name in enumerate(ON_THE_SHEET):
        sheet.paste(Image.open(THUMBNAILS / f"{name}.webp"), (place % 4 * width, place // 4 * height))
    sheet.save(ROOT / "docs" / "images" / "gallery.webp", quality=90)
    (ROOT / "docs" / "gallery.md").write_text(page(), encoding="utf-8")


if __name__ == "__main__":
    main()
