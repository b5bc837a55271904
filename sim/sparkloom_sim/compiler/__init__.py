"""Turns an effect's graph into kernels, and says what is wrong with it."""

from sparkloom_sim.compiler.pipeline import Pipeline, compile_effect, diagnose

__all__ = ["Pipeline", "compile_effect", "diagnose"]
