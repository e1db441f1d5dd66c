"""WebAnno TSV 3, which INCEpTION exports and imports."""
