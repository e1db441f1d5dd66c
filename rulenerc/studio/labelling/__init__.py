"""The corpus side of the studio: labels, what has been reviewed, and the files that keep them."""
