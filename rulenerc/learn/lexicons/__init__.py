"""The word lists that a learner is given, and those that it harvests from its corpus."""
