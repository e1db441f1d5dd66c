"""Reads the trees, rule lists and ensembles that Weka prints."""
