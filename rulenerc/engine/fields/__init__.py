"""Gives spans their fields and their dictionary forms. Only a run that needs these imports the package."""
