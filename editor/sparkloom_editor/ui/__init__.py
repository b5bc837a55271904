"""The theme, and the small widgets that every panel shares."""
