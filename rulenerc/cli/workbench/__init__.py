"""The commands for working on a grammar."""
