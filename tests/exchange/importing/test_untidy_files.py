"""Files as people bring them, and files that are wrong or hostile."""

import json
import os
import plistlib
import random
import re
import struct
from pathlib import Path

import pytest

import sparkloom_sim as sl
from exchange.importing.sources import designer, embedded, over_life, picture, pixi

KEYS = {"speed": 60, "speedVariance": 12.5, "angle": 90, "gravityy": -40, "finishParticleSizeVariance": 3}
ROUNDS = int(os.environ.get("SPARKLOOM_FUZZ_ROUNDS", 8))


def sound(folder, name):
    path = folder / name
    if name == "old.json":
        ease = [{"s": 0, "cp": 0.7, "e": 1}]
        curves = {
            "speed": {"start": 60, "end": 12.5},
            "color": over_life((0, "fff"), (0.5, "ff0000"), (1, "000")),
        }
        ring = {"spawnType": "ring", "spawnCircle": {"x": 0, "y": 0, "r": 9, "minR": 2}, "spawnChance": 0.5}
        return pixi(path, ease=ease, emitterLifetime=2, rotationAcceleration=3, **curves, **ring)
    if name == "new.json":
        (folder / "a.png").write_bytes(picture())
        return pixi(
            path,
            ("movePath", {"path": "sin(x / 9)", "speed": over_life((0, 60), (1, 12.5)), "minMult": 0.5}),
            ("scale", {"scale": over_life((0, 1), (0.5, 2), (1, 0), isStepped=True)}),
            ("spawnShape", {"type": "polygonalChain", "data": [{"x": 0, "y": 0}, {"x": 9, "y": 4}]}),
            (
                "animatedSingle",
                {"anim": {"framerate": 9, "loop": True, "textures": ["a.png", {"texture": "a"}]}},
            ),
            particlesPerWave=2,
        )
    return designer(path, rotationEnd=9, textureImageData=embedded(picture()), **KEYS)


TEXT_FILES = ["it.plist", "it.pex", "it.json", "old.json", "new.json"]
RESAVED = {
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "CRLF and blank lines": lambda text: f"\n{text}\n\n".replace("\n", "\r\n").encode(),
    "reals for integers": lambda text: re.sub(r"\b60\b", "60.0", text).encode(),
    "other case": lambda text: text.replace("speed", "Speed").replace("Lifespan", "LifeSpan").encode(),
    "decimal comma": lambda text: re.sub(r'(?<=[>"])12\.5', "12,5", text).encode(),
    "quoted numbers": lambda text: text.replace(": 60", ': " 60"').encode(),
}


@pytest.mark.parametrize("name", TEXT_FILES)
def test_it_gives_the_same_effect_however_it_was_saved(tmp_path, name):
    path = sound(tmp_path, name)
    text, clean = path.read_text("utf-8"), sl.import_effect(path)
    for how, resaved in RESAVED.items():
        path.write_bytes(resaved(text))
        assert sl.import_effect(path) == clean, how


def test_empty_values_take_their_defaults(tmp_path):
    path = designer(tmp_path / "it.plist")
    clean = sl.import_effect(path)
    path.write_text(
        path.read_text().replace("<dict>", "<dict><key>speed</key><real/><key>angle</key><string/>")
    )
    assert sl.import_effect(path) == clean


@pytest.mark.parametrize("suffix", [".plist", ".bplist", ".pex", ".json"])
@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"speed": "fast"}, "key 'speed': expected a number, got 'fast'"),
        ({"speed": "1,000"}, "key 'speed': expected a number"),
        ({"gravityx": float("nan")}, "key 'gravityx': expected a number"),
        ({"angle": 1e300}, "key 'angle': expected at most"),
        ({"emitterType": 2}, "key 'emitterType'"),
        ({"speed": 1, "Speed": 2}, "key 'speed': it is given twice"),
        ({"maxParticles": None, "maxParticle": 5}, "key 'maxParticles': it is missing. Is 'maxparticle'"),
        ({"maxParticles": 500_000_000}, "key 'maxParticles': an import keeps at most 1,000,000"),
        ({"particleLifespan": 0}, "key 'particleLifespan'"),
    ],
)
def test_an_error_names_the_file_and_the_key(tmp_path, suffix, keys, message):
    with pytest.raises(sl.EffectError, match=re.escape(f"it{suffix}: {message}")):
        sl.import_effect(designer(tmp_path / f"it{suffix}", **keys))


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"lifetime": {"min": 1}}, "key 'lifetime.max': it is missing"),
        ({"color": over_life((0, "fff"), (1, "red"))}, "key 'color.list[1].value': expected a colour"),
        ({"spawnType": "cirlce"}, "key 'spawnType': unknown shape 'cirlce'. Did you mean 'circle'?"),
        ({"behaviors": [3]}, "key 'behaviors[0]': expected an object"),
        ({"frequency": 1e-8, "maxParticles": 1e9}, "key 'maxParticles': an import keeps at most"),
    ],
)
def test_a_pixi_error_names_the_whole_path_of_the_key(tmp_path, keys, message):
    with pytest.raises(sl.EffectError, match=re.escape(message)):
        sl.import_effect(pixi(tmp_path / "it.json", **keys))


REFUSED = {
    "line [23]": '{\n"frequency": 1,\n}',
    "not valid XML at line 3": "\n<particleEmitterConfig>\n<speed value=1/>",
    "not valid JSON at line 1": '// mine\n{"frequency": 1}',
    "it is empty": "",
    "XML entities": '<!DOCTYPE plist [<!ENTITY a "aaaa"><!ENTITY b "&a;&a;">]><plist>&b;</plist>',
    "nested too deeply": '{"a":' + "[" * 40_000,
    "at most 50,000 values": "<plist>" + "<a/>" * 50_000,
    "at most 16 MiB": " " * (16 * 2**20 + 1),
    "damaged property list": "bplist00" + "\x7f" * 40,
    "not a Particle Designer or Pixi": "<plist><dict><key>frames</key><dict/></dict></plist>",
    "Sparkloom effect already": json.dumps(sl.to_dict(sl.Effect())),
}


@pytest.mark.parametrize("message", REFUSED)
def test_what_cannot_be_read_is_refused_with_the_cause(tmp_path, message):
    (tmp_path / "it.plist").write_text(REFUSED[message])
    with pytest.raises(sl.EffectError, match=message):
        sl.import_effect(tmp_path / "it.plist")


def test_a_binary_plist_whose_objects_share_their_bytes_is_refused(tmp_path):
    listing = b"\xaf\x10\xc8" + bytes(range(1, 201))  # of 200 objects, which all lie at one place
    body = b"bplist00" + listing + b"\x4f\x11\xff\xff" + bytes(0xFFFF)
    offsets = bytes([8, *[8 + len(listing)] * 200])
    (tmp_path / "it.plist").write_bytes(body + offsets + struct.pack(">6xBBQQQ", 1, 1, 201, 0, len(body)))
    assert len(plistlib.loads((tmp_path / "it.plist").read_bytes())) == 200
    with pytest.raises(sl.EffectError, match="damaged property list"):
        sl.import_effect(tmp_path / "it.plist")


@pytest.mark.parametrize("name", [*TEXT_FILES, "it.bplist"])
def test_load_says_to_import_it_and_save_never_replaces_it(tmp_path, name):
    path = sound(tmp_path, name)
    before = path.read_bytes()
    with pytest.raises(sl.EffectError, match="sparkloom import"):
        sl.load(path)
    with pytest.raises(sl.EffectError, match="another tool's effect"):
        sl.save(sl.import_effect(path).effect, path)
    assert path.read_bytes() == before


def damaged(content, chance):
    is_binary = content.startswith(b"bplist")
    odd = [
        "0",
        "-1",
        "1e-30",
        "1e-7",
        "999999",
        "-999999",
        "0.001",
        "1",
        "3",
        "NaN",
        "null",
        "[]",
        "{}",
        "true",
        '"x"',
    ]
    for _ in range(chance.randint(1, 3)):
        numbers = list(re.finditer(rb"(?<=[ >\"])-?\d[\d.]*", content))
        if numbers and not is_binary and chance.random() < 0.8:
            start, end = chance.choice(numbers).span()
            content = (
                content[:start] + chance.choice(odd[: chance.choice([9, 9, 99])]).encode() + content[end:]
            )
        else:
            start = chance.randrange(len(content))
            length = 1 if is_binary else chance.randint(0, 1)  # a shift would break every offset
            content = content[:start] + chance.randbytes(length) + content[start + 1 :]
    return content


@pytest.mark.parametrize("name", [*TEXT_FILES, "it.bplist"])
def test_a_damaged_file_is_refused_or_gives_a_sound_effect(tmp_path, name):
    path, chance = sound(tmp_path, name), random.Random(name)
    content, imported = path.read_bytes(), 0
    for _ in range(ROUNDS):
        path.write_bytes(damaged(content, chance))
        try:
            effect, _ = sl.import_effect(path)
        except sl.EffectError as error:
            assert error.node is None, "it must speak of the file's keys, not of our nodes"
            continue
        imported += 1
        assert [found for found in sl.diagnose(effect) if found.severity == "error"] == []
        assert sl.from_dict(json.loads(json.dumps(sl.to_dict(effect), allow_nan=False))) == effect
    assert imported


SAMPLES = [
    path
    for folder in filter(None, [os.environ.get("SPARKLOOM_SAMPLES")])
    for path in sorted(Path(folder).rglob("*"))
    if path.suffix in (".plist", ".pex", ".json")
]


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_a_real_file_imports_with_its_particles_in_view(path):
    effect, warnings = sl.import_effect(path)
    simulation, camera = sl.Simulation(effect, "numpy"), effect.node("camera").params
    particles = simulation.seek(min(90, effect.settings.last_frame // 2))["emitter"]
    in_view = abs(particles.position - camera["target"]).max(axis=1) < camera["height"] / 2
    assert not simulation.diagnostics
    assert len(particles) and in_view.mean() > 0.9
    assert bool(effect.files) != any("built-in soft" in warning for warning in warnings)
    assert not any("Did you mean" in warning for warning in warnings)
