"""Compiles patterns to automata.

`lower.py` resolves a pattern's names, which gives `expressions` over `formulas` of `atoms`. `positions.py` makes a
state for each token test, and `automata.py` stores the states in arrays and groups the atoms into probes.
"""
