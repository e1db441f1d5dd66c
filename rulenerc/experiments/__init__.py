"""Cross-validation, learning curves, and the experiments of the two papers."""
