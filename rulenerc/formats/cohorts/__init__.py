"""Streams in which a token has several readings: CG-3's and Apertium's."""
