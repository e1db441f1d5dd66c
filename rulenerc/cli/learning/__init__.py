"""The commands that learn grammars, or translate other tools' models."""
