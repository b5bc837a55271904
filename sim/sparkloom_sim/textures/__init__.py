"""The built-in textures, which are generated on first use, and image files as sheets of tiles."""
