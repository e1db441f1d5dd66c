"""The default learner: a semi-Markov conditional random field over candidate spans."""
