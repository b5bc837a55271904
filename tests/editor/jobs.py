"""The jobs of docs/tutorial.md, step for step, with only mouse and keys.

Each yields the name of a screenshot wherever the tutorial has one.
"""

from PySide6.QtCore import QPoint, QPointF

import sparkloom_sim as sl
from editor.driver import RIGHT, User

KNOT = next(iter(sl.presets().values())).parent / "meshes" / "knot.ply"


def start_empty(user):
    user.press("Ctrl+N", "Space", "Ctrl+A", "Del")
    assert not user.effect.nodes
    notice = user.window.viewport.notice
    user.wait_until(lambda: "no emitter" in notice.text())
    user.click(notice.button)


def type_in(user, **texts):
    for name, text in texts.items():
        user.fill(user.row(name).field.entry, text)


def take_from(user, name, tool, choice):
    user.click(user.row(name).tools[tool])
    user.choose(choice)


def insert(user, *queries):
    for query in queries:
        user.press("Shift+I")
        user.search(query)


def select(user, node_id):
    user.press("A")
    user.select(node_id)


def frame_and_pause(user, number):
    user.press("Shift+F")
    user.shown_frame()
    return user.scrub(0, number)


def campfire(user: User):
    start_empty(user)
    select(user, "emitter")
    user.click(user.row("shape").field.dropdown)
    user.type("disc")
    user.press("Return")
    type_in(user, radius="0.25", speed="0.6 to 1.4", lifetime="0.6 to 1.1", size="0.3 to 0.6", opacity="0.4")
    insert(user, "turbulence")
    type_in(user, strength="2")
    insert(user, "size over")
    take_from(user, "curve", "Presets", "Fall Late")
    select(user, "colour_over_life")
    take_from(user, "gradient", "Presets", "Fire")
    select(user, "sprites")
    take_from(user, "texture", "Built In", "Flame")
    user.click(user.window.viewport, QPoint(30, 30))
    type_in(user, duration="2")
    user.click(user.row("loop").field.switch)
    frame_and_pause(user, 60)
    user.press("Ctrl+Alt+0", "A")
    yield "campfire"


def flipbook(user: User):
    """With the campfire open."""
    user.open_export("flipbook")
    user.set_options(size="128x128", alpha="Premultiplied", flipbook="8x4", fit=True)
    user.export()


def firework(user: User):
    start_empty(user)
    select(user, "emitter")
    type_in(user, rate="0", burst="1", spread="12", speed="14", lifetime="1.1", size="0.2")
    insert(user, "gravity")
    select(user, "sprites")
    insert(user, "trails")
    user.press("A")
    start = user.output("emitter", "on_death")
    user.wire(start, start + QPoint(40, 60))
    user.search("emitter")
    type_in(user, burst="200", spread="180", speed="7 to 8", lifetime="1 to 1.5")
    insert(user, "drag")
    type_in(user, coefficient="1.5")
    insert(user, "colour over")
    take_from(user, "gradient", "Presets", "Magic")
    insert(user, "trails")
    frame_and_pause(user, 105)
    user.press("Ctrl+L", "A")
    yield "firework"

    user.press("Ctrl+2")
    canvas = user.window.tracks.canvas
    user.wait_until(lambda: canvas.width() > 900)
    user.click(canvas, QPointF(canvas.lanes.x_of(1), 14), RIGHT)
    user.choose("Burst Again Here")
    user.drag(canvas, QPointF(canvas.lanes.x_of(1), 14), QPointF(canvas.lanes.x_of(0.75), 14))
    user.scrub(0, 300)
    user.scrub(300, 180)
    yield "tracks"


def sparks(user: User):
    start_empty(user)
    viewport = user.window.viewport
    select(user, "emitter")
    type_in(user, rate="600", spread="8", speed="3 to 5", size="0.04")
    insert(user, "gravity", "plane")
    select(user, "colour_over_life")
    take_from(user, "gradient", "Presets", "Embers")
    insert(user, "streaks")
    select(user, "sprites")
    user.press("Del")
    user.drop_file(viewport, KNOT, user.pixel((0, 0, 0)))
    user.wait_until(lambda: "mesh_collider" in user.effect.by_id)
    user.press("R")
    hub = QPointF(*user.handle("Scale").pixels[0].tolist())
    user.drag(viewport, hub, hub + QPointF(25, -25))

    select(user, "emitter")
    user.press("1", "W")
    user.pull("Move", (-2.2, 2.4, 0), (0, 0, 0))
    user.press("E")
    centre = user.pixel(user.param("emitter", "position"))
    user.drag(viewport, centre + QPointF(-51, -51), centre + QPointF(51, -51))
    frame = user.scrub(0, 120)
    user.turn_wheel(viewport, 2)
    yield "gizmo"

    user.press("W", "Shift+F")
    user.shown_frame()
    user.turn_wheel(viewport, -1)
    spark = frame["emitter"]
    flying = spark.position[(spark.position[:, 1] > 0.3) & (spark.age < 1.1)]
    user.click_particle(flying[flying[:, 2].argmax()])  # only the mesh throws one this far sideways
    yield "why"
