"""Traced per-particle maths, and the kernels that it becomes."""
