"""The built-in textures, which are generated on first use, and the atlas that holds them with image files."""
