"""Scores results against gold entities, and tests grammars on their own examples."""
