"""The syntax tree of a grammar: what the parser, the importers and the learners produce.

Import this package whole, and write `tree.Rule`. The line `let name = [upos = PROPN]+` is

    Let("name", Repeat(Bracket(Compare("upos", "=", "PROPN")), 1, None))

Positions and comments take no part in equality, so `parse(print(tree)) == tree`.
"""

from rulenerc.syntax.tree.expressions import *  # noqa: F403
from rulenerc.syntax.tree.statements import *  # noqa: F403
