"""Readers of the models that other tools save or print."""
