"""Builds a recognizer from its recipe: reads the corpora, learns on top of the written rules, and scores the result."""
