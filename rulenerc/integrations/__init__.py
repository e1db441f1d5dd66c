"""Adapters for spaCy and Dask."""
