"""Runs phases of rules: automata over the packed rows, then captures and agreement."""
