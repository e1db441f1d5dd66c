"""Inflection: the stems that words may have, and the dictionary forms of names."""
