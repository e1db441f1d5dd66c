"""Feature tables: what their columns mean, their values for a corpus, and their schemas."""
