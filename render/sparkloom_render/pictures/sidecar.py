"""The JSON beside a flipbook, in TexturePacker's hash layout, which most 2D engines read."""

import json
from collections.abc import Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from sparkloom_render.view import Size


def sidecar_path(sheet: Path) -> Path:
    """Named after the sheet, unless another kind of file has that name, as the effect itself often does."""
    usual = sheet.with_suffix(".json")
    return usual if not usual.exists() or _is_sidecar(usual) else sheet.with_suffix(".sheet.json")


def _is_sidecar(path: Path) -> bool:
    try:
        content = json.loads(path.read_bytes())
    except (OSError, ValueError, RecursionError):
        return False
    return isinstance(content, dict) and {"frames", "meta"} <= content.keys()


def sidecar_text(sheet: Path, tile: Size, grid: tuple[int, int], facts: Mapping[str, Any]) -> str:
    (width, height), (columns, rows) = tile, grid
    size = {"w": width, "h": height}
    frames = {
        f"{sheet.stem}_{index:04}": {
            "frame": {"x": index % columns * width, "y": index // columns * height, **size},
            "rotated": False,
            "trimmed": False,
            "spriteSourceSize": {"x": 0, "y": 0, **size},
            "sourceSize": size,
            "duration": round(1000 / facts["fps"], 3),
        }
        for index in range(columns * rows)
    }
    meta = {
        "app": "Sparkloom",
        "version": version("sparkloom"),
        "image": sheet.name,
        "format": "RGBA8888",
        "size": {"w": columns * width, "h": rows * height},
        "scale": "1",
        "columns": columns,
        "rows": rows,
        **facts,
    }
    return (
        json.dumps({"frames": frames, "animations": {sheet.stem: list(frames)}, "meta": meta}, indent=1)
        + "\n"
    )
