"""Compiles token tests and patterns to position automata."""
