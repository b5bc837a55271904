"""What must hold for every node type, with each of its choices."""

import json
import random

import numpy as np
import pytest
import trimesh
from PIL import Image

import sparkloom_sim as sl
from building import between, bits, effect, node
from sparkloom_sim.nodes import PARTICLES, Wire, catalogue
from sparkloom_sim.params import Asset, Choice, Colour, Curve, Gradient, Number, Toggle, Vector

SMALL = {"hair": {"strands": 12}, "cloth": {"resolution": 8}, "soft_body": {"resolution": 3}}


def variants():
    """Each type as it comes, with each choice made in turn, and with everything optional turned on."""
    for type, declaration in catalogue().items():
        yield pytest.param(type, {}, id=type)
        switched = {}
        for name, param in declaration.params.items():
            if isinstance(param, Choice):
                others = [option for option in param.options if option != param.default]
                yield from (pytest.param(type, {name: option}, id=f"{type}-{option}") for option in others)
            elif isinstance(param, Toggle):
                switched[name] = not param.default
            elif param.optional:
                switched[name] = param.suggested
        if switched:
            yield pytest.param(
                type, switched | ({"shape": "box"} if type == "emitter" else {}), id=f"{type}-switched"
            )


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("assets")
    trimesh.creation.icosphere(1, 0.6).export(folder / "ball.obj")
    Image.radial_gradient("L").resize((9, 5)).save(folder / "disc.png")
    sl.save(effect([node("emitter"), node("sprites")]), folder / "inner.json")
    return {path.suffix: path for path in folder.iterdir()}


def around(type, params, assets, rate=150):
    """An effect in which a node of the type is wired up and has something to do."""
    declaration, params = catalogue()[type], SMALL.get(type, {}) | params
    for name, param in declaration.params.items():
        if isinstance(param, Asset) and not param.default:
            params = {name: assets[param.suffixes[0]], **params}
    source = node(
        "emitter",
        "source",
        rate=rate,
        shape="box",
        position=[0, 0.6, 0],
        spread=180,
        lifetime=between(0.1, 0.5),
    )
    stream, wires, others = (
        [source, node("set_attribute", "mark", attribute="named_number", name="seen")],
        [],
        [],
    )
    subject = node(type, "subject", **({"name": "seen"} if type == "attribute" else {}) | params)
    if type == "emitter":
        others.append([node(type, "subject", **{"cap": 300, **params}), node("sprites")])
    elif PARTICLES in declaration.inputs and PARTICLES in declaration.outputs:
        stream.append(subject)
    else:
        others.append([subject])
    for port in declaration.outputs:
        if port.wire is Wire.VALUES:
            stream.append(node("force_field", port.name))
            wires.append((f"subject.{port.name}", f"{port.name}.force"))
        elif port.wire is Wire.EVENTS and port.name != "on_birth":
            others.append([node("emitter", "child", burst=1, lifetime=0.1, cap=300)])
            wires.append((f"subject.{port.name}", "child.trigger"))
    return effect([*stream, node("gravity"), node("sprites")], *others, wires=wires, fps=20)


def assert_finite(frame):
    for particles in [*frame.values(), *(layer.particles for layer in frame.layers)]:
        for name in particles.names:
            assert np.isfinite(particles.attribute(name)).all(), name


@pytest.mark.parametrize(("type", "params"), list(variants()))
def test_it_round_trips_and_both_back_ends_seek_to_the_bits_of_playing(type, params, assets):
    original = around(type, params, assets)
    assert sl.from_dict(json.loads(json.dumps(sl.to_dict(original)))) == original
    played, sought = sl.Simulation(original, "numpy"), sl.Simulation(original, "fused")
    assert [str(found) for found in played.diagnostics if found.severity == "error"] == []
    sought.seek(20)
    for number in (3, 9.5):
        frame = played.seek(number)
        assert bits(sought.seek(number)) == bits(frame)
        assert_finite(frame)
    sought.update(around(type, params, assets, rate=0))
    assert sought.seek(3)["source"].colour.shape == (0, 4)


@pytest.mark.parametrize("type", catalogue())
def test_it_stays_finite_at_its_limits(type, assets):
    chance, declaration = random.Random(type), catalogue()[type]
    simulation = sl.Simulation(around(type, {}, assets))
    for _ in range(12):
        params = {}
        for name, param in declaration.params.items():
            if isinstance(param, Number) and not param.optional and "range" in param.modes:
                params[name] = chance.choice([param.low, param.high, param.default, param.default])
            elif isinstance(param, Vector) and "range" in param.modes:
                params[name] = chance.choice([[0, 0, 0], [1e9, -1e9, 1e9], param.default])
        simulation.update(around(type, params, assets))
        assert_finite(simulation.seek(5))


@pytest.mark.parametrize("type", catalogue())
def test_editing_each_parameter_gives_what_a_fresh_simulation_does(type, assets):
    """Most such edits skip the trace, so this finds a parameter that shapes the maths unnoticed."""
    edited = around(type, {}, assets)
    simulation = sl.Simulation(edited, "numpy")
    simulation.seek(2).prepare()
    for name, param in catalogue()[type].params.items():
        if (value := nudged(param)) is not None:
            simulation.update(edited := edited.with_param("subject", name, value))
    fresh = sl.Simulation(edited, "numpy")
    assert (bits(simulation.seek(8)), simulation.diagnostics) == (bits(fresh.seek(8)), fresh.diagnostics)


def nudged(param):
    if isinstance(param, Number) and not param.optional:
        return min(param.default + (1 if param.whole else 0.125), param.high)
    if isinstance(param, Vector) and not param.optional:
        return [part + 0.25 for part in param.default]
    if isinstance(param, Curve | Gradient):
        return [key._replace(time=key.time * 0.9) for key in param.default]
    return "#4080c0" if isinstance(param, Colour) and not param.optional else None


@pytest.mark.parametrize("declaration", catalogue().values(), ids=catalogue())
def test_it_explains_itself(declaration):
    for text in (declaration.help, *(param.help for param in declaration.params.values())):
        assert text.endswith((".", " a")) and len(text) < 140
    for param in declaration.params.values():
        assert set(param.when) <= set(declaration.params)
