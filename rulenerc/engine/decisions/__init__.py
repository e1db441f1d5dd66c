"""Runs phases of decisions, which are compiled to jump code."""
