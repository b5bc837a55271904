from pathlib import Path

import pytest
from PIL import Image

import sparkloom_sim as sl
from building import effect, node, one


@pytest.fixture(autouse=True)
def card(puff):
    exposed = {"tint": "colour", "place": "vector", "width": "number"}
    parameters = [[node("parameter", name, name=name, kind=kind)] for name, kind in exposed.items()]
    camera = node("camera", projection="orthographic", position=[0, 0, 5], target=[0, 0, 0], height=10)
    wires = [
        ("tint.value", "emitter.colour"),
        ("place.value", "emitter.position"),
        ("width.value", "emitter.size"),
    ]
    card = effect([one(), node("sprites", texture="square")], [camera], *parameters, wires=wires)
    sl.save(card, "card.json")
    return card


def test_check_lists_the_exposed_parameters(sparkloom):
    assert sparkloom("check card.json").out.splitlines()[1:] == [
        "  tint=#ffffffff",
        "  place=[0,0,0]",
        "  width=1",
    ]


@pytest.mark.parametrize(("place", "width"), [("2,-1,.5", "4"), ("[2,-1,0]", '{"keys":[[0,4],[1,9]]}')])
def test_set_changes_what_is_rendered(sparkloom, place, width):
    options = f"--set tint=#cb70ff --set place={place} --set width={width} --alpha straight"
    assert sparkloom(f"render card.json -o out.png --frame 0 --size 100x100 {options}").status == 0
    with Image.open("out.png") as image:
        assert image.getbbox() == (50, 40, 90, 80)
        assert image.getpixel((70, 60)) == (203, 112, 255, 255)


@pytest.mark.parametrize(
    ("assignment", "status", "words"),
    [
        ("widht=2", 1, "Did you mean 'width'"),
        ("tint=3", 1, "colour"),
        ("width", 2, "speed=4"),
        ("width=wide", 2, "wide"),
        ("width=", 2, "JSON"),
    ],
)
def test_a_bad_assignment_is_refused(sparkloom, assignment, status, words):
    outcome = sparkloom(f"render card.json -o out.png --set {assignment}")
    assert outcome.status == status and words in outcome.err
    assert not Path("out.png").exists()


def test_the_editor_is_given_the_change(sparkloom, card, monkeypatch):
    changed = []
    monkeypatch.setattr("sparkloom_editor.app.run", lambda _, __, change: changed.append(change(card)) or 0)
    assert sparkloom("card.json --set width=3").status == 0
    assert changed[0].parameters["width"] == 3


@pytest.mark.parametrize("command", ["check", "render -o out.png"])
def test_a_missing_texture_is_refused_by_name(sparkloom, card, command):
    sl.save(card.with_param("sprites", "texture", Path("gone.png").absolute()), "card.json")
    status, _, err = sparkloom(f"{command} card.json")
    assert status == 1 and "node 'sprites'" in err and "gone.png' does not exist" in err
    assert not Path("out.png").exists()
