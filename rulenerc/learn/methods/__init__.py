"""The classic learners: each fits a table of examples, and its model is printed as a phase of decisions."""
