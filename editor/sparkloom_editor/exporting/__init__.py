"""The export dialog. It knows no format: all that it offers comes from their declarations."""
