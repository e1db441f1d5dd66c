"""The commands that tag, convert and score corpora."""
