"""Compiles syntax trees to a program, which is data for the engine's kernels.

`load.py` gives a cached program if it can. Otherwise `modules.py` goes through each file's declarations, `scope.py`
resolves their names, and `phases.py` hands each phase to `rules.py` or `decisions/`. `program/` defines the result.
"""
