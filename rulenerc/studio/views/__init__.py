"""What the page shows, computed from the session without changing it."""
