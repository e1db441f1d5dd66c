"""Writes feature tables for other tools to learn from."""
