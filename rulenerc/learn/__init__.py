"""Learners: from labelled corpora to grammars and lexicons."""
