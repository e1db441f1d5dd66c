"""Packs what a phase tests about each token into a row of bits."""
