# TRANSITIONAL
from rulenerc.analysis.dead_rules import dead_rules as hopeless_rules

__all__ = ["hopeless_rules"]
