from pathlib import Path

import pytest

import sparkloom_sim as sl


def edited(name, old, new):
    text = Path("puff.json").read_text()
    assert old in text
    Path(name).write_text(text.replace(old, new))


def test_a_sound_file_is_summarised(sparkloom):
    summary = 'puff.json: ok: "Puff", 2 nodes (1 emitter), 1 wire, 0.5 s at 10 fps\n'
    assert sparkloom("check puff.json") == (0, summary, "")


def test_every_preset_passes_by_name(sparkloom):
    status, out, err = sparkloom("check " + " ".join(sl.presets()))
    assert (status, err) == (0, "")
    assert out.count(": ok: ") == len(sl.presets()) >= 3


def test_a_file_wins_over_a_preset_but_a_folder_does_not(sparkloom):
    Path("fountain").mkdir()
    assert '"Fountain"' in sparkloom("check fountain").out
    Path("fountain").rmdir()
    Path("puff.json").rename("fountain")
    assert '"Puff"' in sparkloom("check fountain").out


@pytest.mark.parametrize("command", ["check", "render -o out.png"])
@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ('"speed": 20', '"speed": "fast"', ["node 'puff'", "parameter 'speed'"]),
        ('"version": 1', '"version": 99', ["newer"]),
        ('"nodes"', "nodes", ["not valid JSON"]),
        ('"type": "sprites"', '"type": "hologram"', ["node 'puff_look'", "hologram"]),
    ],
)
def test_a_broken_file_is_named_with_its_fault(sparkloom, command, old, new, words):
    edited("bad.json", old, new)
    status, out, err = sparkloom(f"{command} bad.json")
    assert (status, out) == (1, "")
    assert all(word in err for word in ["bad.json", *words])
    assert not Path("out.png").exists()


def test_a_bad_file_does_not_stop_the_rest(sparkloom):
    status, out, err = sparkloom("check missing.json . puff.json")
    assert status == 1
    assert "puff.json: ok" in out
    assert "missing.json: cannot be read" in err and ".: cannot be read" in err


def test_a_warning_is_shown_and_passes(sparkloom, puff):
    sl.save(puff.with_node("idle", "gravity"), "idle.json")
    status, _, err = sparkloom("check idle.json")
    assert status == 0
    assert "warning: idle.json: node 'idle'" in err


def test_names_cannot_steer_the_terminal(sparkloom, puff):
    clear = "\x1b[2J"
    sl.save(
        puff.with_name(clear).with_node("\x9b2J", "drag").with_node("p", "parameter", name=clear), "odd.json"
    )
    status, out, err = sparkloom("check odd.json")
    assert (status, out.count("\\x1b[2J"), err.count("\\x9b2J")) == (0, 2, 1)
