"""Compiles phases of decisions to jump code."""
