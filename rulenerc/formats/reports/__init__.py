"""Outputs that are not read back: tables of entities, and a page."""
