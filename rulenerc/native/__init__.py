"""Compiled kernels, and the hash table that they share."""
