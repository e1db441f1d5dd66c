"""What the terminal, the studio and editors show about a grammar."""
