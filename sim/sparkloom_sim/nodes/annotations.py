"""Nodes that explain a graph to its reader, and do nothing."""

from sparkloom_sim.nodes.declaration import Family, NodeType
from sparkloom_sim.params import FIXED, Colour, Number, Text


class Paragraphs(Text):
    """Text that may run over several lines."""


class Annotation(NodeType):
    family = Family.ANNOTATION
    inputs = outputs = ()

    colour = Colour("#e0b84c", "Its tint in the graph.", modes=FIXED)
    width = Number(200, "Its width in the graph.", low=100, high=1e6, slider=(100, 1000), modes=FIXED)
    height = Number(100, "Its height in the graph.", low=50, high=1e6, slider=(50, 1000), modes=FIXED)


class Note(Annotation):
    """Text on the graph, for whoever reads it next."""

    type = "note"
    synonyms = ("comment", "sticky", "text", "label")

    text = Paragraphs("", "What the note says.")


class Frame(Annotation):
    """A titled box behind some nodes. Dragging its title moves them too."""

    type = "frame"
    synonyms = ("backdrop", "box", "section", "comment")

    colour = Annotation.colour.changed(default="#7f93b8ff")
    width = Annotation.width.changed(default=400.0)
    height = Annotation.height.changed(default=200.0)
