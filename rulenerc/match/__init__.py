"""Runs a program over columns."""
