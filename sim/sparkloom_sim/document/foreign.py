"""Telling another tool's effect file from one of ours."""

import json
import re
from pathlib import Path

FOREIGN_SUFFIXES = (".plist", ".pex")  # and some .json
_SIGNS = r'\Abplist00|<plist|<particleEmitterConfig|"(maxParticles|particleLifespan|behaviors|frequency)"\s*:'


def is_foreign(path: Path) -> bool:
    """Whether it looks like a file to import, sound or not."""
    try:
        if not path.is_file():  # a pipe can be read only once
            return False
        with path.open("rb") as stream:
            content = stream.read(16 * 2**20)
    except OSError:
        return False
    text = content.decode(json.detect_encoding(content), "replace")
    if text.startswith("PK") or re.search(r'"sparkloom-effect"|"nodes"\s*:', text):
        return False
    return path.suffix.lower() in FOREIGN_SUFFIXES or re.search(_SIGNS, text, re.IGNORECASE) is not None
