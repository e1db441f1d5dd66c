"""A fine-tuned transformer that labels text for the default learner to learn from."""
