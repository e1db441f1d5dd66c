"""Answers to what an editor asks about a grammar: completion, hover, definitions and renaming."""
