"""The cache on disk saves work, and nothing that happens to it changes a result."""

import pytest

from sparkloom_sim import cache


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("platformdirs.user_cache_path", lambda *_, **__: tmp_path / "cache")
    return tmp_path / "cache"


def test_it_makes_each_recipe_once(folder):
    answers = iter([b"first", b"second"])
    found = [cache.remembered("kind", recipe, lambda: next(answers)) for recipe in (b"a", b"b", b"a")]
    assert found == [b"first", b"second", b"first"]


@pytest.mark.parametrize("damage", [lambda data: data[:-1], lambda data: b"", lambda data: data[:-1] + b"?"])
def test_a_damaged_entry_is_made_again(folder, damage):
    cache.remembered("kind", b"a", lambda: b"content")
    (entry,) = (folder / "kind").iterdir()
    entry.write_bytes(damage(entry.read_bytes()))
    assert cache.remembered("kind", b"a", lambda: b"content") == b"content"


def test_a_cache_that_cannot_be_written_is_no_error(folder):
    folder.write_text("a file where the folder should be")
    assert cache.remembered("kind", b"a", lambda: b"content") == b"content"


def test_it_does_not_grow_without_end(folder, monkeypatch):
    monkeypatch.setattr(cache, "MOST_ENTRIES", 10)
    for number in range(200):
        cache.remembered("kind", bytes([number]), bytes)
    assert len(list((folder / "kind").iterdir())) < 100
