"""Translates spaCy's patterns and GATE's gazetteers."""
