"""Word lists, compiled and looked up."""
