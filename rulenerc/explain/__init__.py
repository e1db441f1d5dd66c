"""Says why a sentence has its entities, and why it lacks others."""
