"""The effects that come with Sparkloom."""

from pathlib import Path


def presets() -> dict[str, Path]:
    """Each preset's file, by its name."""
    package = Path(__file__).parent
    # A wheel has them inside the package, and an editable install finds them in the checkout.
    folder = package / "effects" if (package / "effects").is_dir() else package.parents[1] / "effects"
    return {path.stem: path for path in sorted(folder.glob("*.json"))}
