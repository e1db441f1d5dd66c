"""Runs a compiled program over coded columns."""
