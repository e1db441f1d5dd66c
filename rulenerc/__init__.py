"""A finite-state rule engine for named entities."""
