"""Writes corpora to files, folders and streams."""
