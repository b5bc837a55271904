"""The shapes that emitters, regions, kill zones and colliders share, and the parameters that place them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from sparkloom_sim.expr.analysis import derivative
from sparkloom_sim.expr.trace import ZERO, Expr
from sparkloom_sim.expr.vectors import UP, Vec3
from sparkloom_sim.geometry.assets import IMAGE_SUFFIXES, MESH_SUFFIXES, load_mask, load_mesh
from sparkloom_sim.geometry.flat import Box, Line, Plane, Point, Rectangle, Triangle
from sparkloom_sim.geometry.mesh import Mesh
from sparkloom_sim.geometry.picture import Picture
from sparkloom_sim.geometry.pose import UNSCALED, Axes, Pose
from sparkloom_sim.geometry.round import Blob, Capsule, Cone, Cylinder, Disc, Ring, Sphere, Torus
from sparkloom_sim.geometry.shape import Nearest, Shape
from sparkloom_sim.nodes.declaration import NodeType
from sparkloom_sim.params import OVER_TIME, Asset, Choice, Keys, Number, Scale, Vector

SHAPES: dict[str, Callable[[Any], Shape]] = {
    "point": lambda node: Point(),
    "line": lambda node: Line(node.width),
    "triangle": lambda node: Triangle(node.corner_a, node.corner_b, node.corner_c),
    "rectangle": lambda node: Rectangle(node.extent * 0.5),
    "disc": lambda node: Disc(node.radius),
    "ring": lambda node: Ring(node.radius, node.thickness),
    "plane": lambda node: Plane(UP, Rectangle(node.extent * 0.5)),
    "box": lambda node: Box(node.extent.map(abs) * 0.5),
    "cylinder": lambda node: Cylinder(node.radius, node.height),
    "cone": lambda node: Cone(node.radius, node.height),
    "sphere": lambda node: Sphere(node.radius),
    "torus": lambda node: Torus(node.radius, node.thickness),
    "capsule": lambda node: Capsule(node.radius, node.height),
    "blob": lambda node: Blob(node.radius),
    "mesh": lambda node: Mesh(load_mesh(node.mesh), node.scale, _first(node.stored("scale"))),
    "image": lambda node: Picture(load_mask(node.image), node.width),
}


def _first(value: Any) -> Any:
    return value.keys[0].value if isinstance(value, Keys) else value


def _for(*shapes: str) -> dict[str, Any]:
    return {"group": "Shape", "when": {"shape": shapes}}


def _length(default: float, help: str, *shapes: str) -> Number:
    return Number(default, help, unit="m", low=0, slider=(0, 5), **_for(*shapes))


class Placed(NodeType):
    """A node that has a shape somewhere."""

    def geometry(self) -> Shape:
        raise NotImplementedError

    def pose(self) -> Pose:
        raise NotImplementedError

    @property
    def moves(self) -> bool:
        return any(
            self.varies(name) for name in ("position", "rotation", "scale", "normal") if name in self.params
        )

    def swelling(self, local: Vec3) -> Expr:
        """How fast the surface near a point moves outwards because the shape's size changes."""
        sizes = ("radius", "extent", "height", "corner_a", "corner_b", "corner_c")
        if not any(self.varies(name) for name in sizes if name in self.params):
            return ZERO
        return -derivative(self.geometry().nearest(local).distance, self.time)

    def velocity_at(self, local: Vec3) -> Vec3:
        """How fast a point that is fixed to the shape moves. A stepped key gives it no speed."""
        pose = self.pose()
        growth = Vec3(
            *[rate / size for rate, size in zip(derivative(pose.scale, self.time), pose.scale, strict=True)]
        )
        change = derivative(pose, self.time)
        return change.to_world(local) + pose.axes.turn(local * growth)

    def nearest(self, point: Vec3) -> Nearest:
        """In world coordinates."""
        pose = self.pose()
        distance, normal = self.geometry().nearest(pose.to_local(point))
        return Nearest(distance, pose.axes.turn(normal))

    def check(self) -> str | None:
        self.geometry()  # raises if its file cannot be read
        return super().check()


class Shaped(Placed):
    shape = Choice(
        "sphere", "Round shapes turn about Y, and flat ones lie on the ground.", options=SHAPES, group="Shape"
    )
    position = Vector((0, 0, 0), "Where the shape's centre is.", unit="m", group="Shape")
    rotation = Vector((0, 0, 0), "Turns the shape about X, then Y, then Z.", unit="°", group="Shape")
    radius = _length(
        0.5,
        "From the centre. A ring or a torus is centred on it, and a blob has it as its deviation.",
        *("disc", "ring", "cylinder", "cone", "sphere", "torus", "capsule", "blob"),
    )
    extent = Vector(
        (1, 1, 1), "The full size along each axis.", unit="m", **_for("rectangle", "plane", "box")
    )
    height = _length(1, "Along Y. For a capsule, that of the straight part.", "cylinder", "cone", "capsule")
    width = _length(2, "Along X.", "line", "image")
    thickness = _length(0.2, "Across the band or the tube.", "ring", "torus")
    corner_a = Vector((-0.5, 0, 0.5), "The first corner.", unit="m", **_for("triangle"))
    corner_b = Vector((0.5, 0, 0.5), "The second corner.", unit="m", **_for("triangle"))
    corner_c = Vector((0, 0, -0.5), "The third corner.", unit="m", **_for("triangle"))
    mesh = Asset("An OBJ, glTF, STL or PLY file.", suffixes=MESH_SUFFIXES, **_for("mesh"))
    scale = Scale(1, "Stretches the mesh along each of its axes.", modes=OVER_TIME, **_for("mesh"))
    image = Asset(
        "Its alpha is the mask, or its brightness if it has no transparency.",
        suffixes=IMAGE_SUFFIXES,
        **_for("image"),
    )

    def geometry(self) -> Shape:
        return SHAPES[self.shape](self)

    def pose(self) -> Pose:
        return Pose(
            self.position, Axes.from_degrees(self.rotation), self.scale if self.shape == "mesh" else UNSCALED
        )
