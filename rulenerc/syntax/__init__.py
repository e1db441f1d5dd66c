"""Grammar text and its syntax tree."""
