"""Trees and linear models in terms that no tool owns, and their translation to a grammar."""
