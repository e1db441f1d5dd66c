"""Running text, with or without entities marked by their characters."""
