"""Cross-validation, curves, and the experiments of the two papers."""
