"""Compiled kernels, and the hash table that they share."""

may_fork = True  # a command that never forks clears this, and so need not import `logging` (see `forking.py`)
