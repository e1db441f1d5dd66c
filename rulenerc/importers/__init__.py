"""Turns other tools' models and rules into grammars."""
