"""Flipbooks in Pixi and LÖVE, and EXR and video in Blender."""

import json
import os
import subprocess

import numpy as np
import pytest
from PIL import Image

from render.pictures.shots import PURPLE, export, pixels, square
from render.scenes import release_qt_context, to_linear

PIXI = """
const { BaseTexture } = require("@pixi/core");
const { Spritesheet } = require("@pixi/spritesheet");
const data = JSON.parse(require("fs").readFileSync(process.argv[1]));
const base = BaseTexture.fromBuffer(null, data.meta.size.w, data.meta.size.h);
const sheet = new Spritesheet(base, data);
sheet.parse().then(() => {
  const tiles = sheet.animations.sheet.map(({ frame, orig, rotate }) =>
    [frame.x, frame.y, orig.width, orig.height, rotate]);
  console.log(JSON.stringify(tiles));
});
"""

LOVE = """
function love.load(given)
  local canvas = love.graphics.newCanvas(256, 256)
  local file = assert(io.open("sheet.png", "rb"))
  local sheet = love.graphics.newImage(love.filesystem.newFileData(file:read("*a"), "sheet.png"))
  local x, y, w, h = unpack(given, 1, 4)
  canvas:renderTo(function()
    love.graphics.clear(given[7], given[7], given[7], 1)
    love.graphics.setBlendMode(given[5], given[6])
    love.graphics.draw(sheet, love.graphics.newQuad(x, y, w, h, sheet), 0, 0, 0, 4, 4)
  end)
  local drawn = assert(io.open("drawn.png", "wb"))
  drawn:write(canvas:newImageData():encode("png"):getString())
  drawn:close()
  love.event.quit()
end

function love.errorhandler(message)
  print(message)
  os.exit(1)
end
"""


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    release_qt_context()
    monkeypatch.chdir(tmp_path)
    return tmp_path


def test_pixi_cuts_the_sheet_into_the_frames(node_modules):
    export(square(), "sheet.png", flipbook=(4, 2), frames=range(8), size=(80, 64), padding=0)
    export(square(), "##.png", frames=range(8), size=(80, 64))
    environment = {**os.environ, "NODE_PATH": str(node_modules)}
    found = json.loads(subprocess.check_output(["node", "-e", PIXI, "sheet.json"], env=environment))
    assert len(found) == 8
    for number, (x, y, width, height, turn) in enumerate(found):
        assert not turn
        assert np.array_equal(pixels("sheet.png")[y : y + height, x : x + width], pixels(f"{number:02}.png"))


@pytest.fixture
def drawn_in_love(love, folder):
    """Tile 5, four times as large and with LÖVE's own filtering, over a grey."""

    def draw(blend, alpha_mode, grey):
        (folder / "game").mkdir()
        (folder / "game/main.lua").write_text(LOVE)
        (folder / "game/conf.lua").write_text("function love.conf(t) t.modules.audio = false end")
        place = json.loads((folder / "sheet.json").read_text())["frames"]["sheet_0005"]["frame"]
        given = [*(place[key] for key in "xywh"), blend, alpha_mode, grey / 255]
        environment = {**os.environ, "XDG_DATA_HOME": str(folder)}
        subprocess.run(
            ["xvfb-run", "-a", love, "game", *map(str, given)], check=True, timeout=120, env=environment
        )
        with Image.open("drawn.png") as drawn:
            return np.array(drawn.convert("RGB"), int)

    return draw


def test_love_draws_a_straight_tile_with_no_dark_fringe(drawn_in_love):
    export(
        square(colour="#ffffff"), "sheet.png", flipbook=(4, 2), frames=range(8), padding=0, alpha="straight"
    )
    drawn = drawn_in_love("alpha", "alphamultiply", 200)
    assert drawn.min() == 200
    rows, columns = np.nonzero(drawn[..., 0] > 228)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (72, 135, 96, 159)


@pytest.mark.parametrize(("alpha", "blend"), [("premultiplied", "alpha"), ("black", "add")])
def test_love_adds_a_glow_to_its_background(drawn_in_love, alpha, blend):
    glow = square(colour="#804020", look={"blend": "additive"})
    export(glow, "sheet.png", flipbook=(4, 2), frames=range(8), alpha=alpha)
    drawn = drawn_in_love(blend, "premultiplied", 50)
    assert drawn[128, 104].tolist() == [178, 114, 82] and drawn[0, 0].tolist() == [50, 50, 50]


def test_blender_reads_exr_as_linear_premultiplied_light(blender, folder):
    bright = square(position=[-16, 16, 0], colour="#cb70ff80", look={"intensity": 8})
    export(bright, "a.exr", frames=range(1), alpha="premultiplied")
    mode, light = blender(
        """
        image = bpy.data.images.load(path)
        result = image.alpha_mode, np.array(image.pixels).reshape(64, 64, 4)[::-1]
        """,
        path=folder / "a.exr",
    )
    assert mode == "PREMUL"
    assert light[16][16] == pytest.approx(np.array([*to_linear(PURPLE) * 8, 1]) * 128 / 255, rel=3e-3)
    assert light[48][16] == [0, 0, 0, 0]


@pytest.mark.parametrize(("name", "alpha"), [("a.mp4", "black"), ("a.webm", "straight")])
def test_blender_plays_video_in_its_colours(blender, folder, name, alpha):
    export(square(), name, frames=range(10), alpha=alpha)
    found = blender(
        """
        scene = bpy.context.scene
        strip = scene.sequence_editor_create().strips.new_movie("video", path, 1, 0)
        result = [strip.frame_final_duration, strip.fps]
        scene.render.resolution_x = scene.render.resolution_y = 64
        scene.view_settings.view_transform = "Standard"
        scene.render.dither_intensity = 0
        scene.render.image_settings.color_mode = "RGBA"
        scene.render.filepath = shown
        scene.frame_set(8)
        bpy.ops.render.render(write_still=True)
        """,
        path=folder / name,
        shown=folder / "shown.png",
    )
    shown = pixels("shown.png").astype(int)
    assert found == [10, 10]
    assert shown[32, 32] == pytest.approx([*PURPLE, 255], abs=3)
    assert np.flatnonzero(shown[32, :, 2] * shown[32, :, 3] > 128 * 255).tolist() == list(range(24, 40))
    assert shown[4, 4, 3] == (0 if alpha == "straight" else 255)
