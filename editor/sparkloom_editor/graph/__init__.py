"""The node graph. Only this package imports NodeGraphQt."""
