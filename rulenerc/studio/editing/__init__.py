"""The grammar side of the studio: the open files, their results, and what can be added to them."""
