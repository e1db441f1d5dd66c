"""A page on this computer that shows a grammar beside what it finds in a corpus."""
