"""The inspector, generated from the declarations of parameters."""
