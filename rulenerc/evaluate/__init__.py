"""Holds results to gold entities, and grammars to their own examples."""
