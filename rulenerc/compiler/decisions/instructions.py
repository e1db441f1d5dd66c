"""The jump code that decisions compile to: a row of integers for each instruction.

operation  does                                                                   goes on to
TEST       tests some reading at a place; fails without a token                   YES or NO
ENTER      takes the first reading at a place                                     YES, or NO without a token
CHECK      tests the reading in hand                                              YES or NO
NEXT       takes the next reading                                                 YES, or NO after the last
SET        points the cursor CURSOR at a place                                    YES
STEP       moves that cursor by INDEX                                             YES, or NO beyond the span
PREVIOUS   looks up the label INDEX tokens back in the truths at LOW              YES or NO
ADD        adds the row LOW                                                       YES
LOOK_UP    adds the row at LOW plus the probe's class, or HIGH without a token    YES
DECIDE     ends with the label LOW, the weight in row HIGH, and the origin INDEX
"""

TEST, ENTER, CHECK, NEXT, SET, STEP, PREVIOUS, ADD, LOOK_UP, DECIDE = range(10)

OPERATION, PLACE, INDEX, PROBE, MODE, LOW, HIGH, NEGATED, YES, NO = range(10)
WIDTH = 10
CURSOR = PROBE

# Places. The loop's cursor is apart from that of `word(any)`, which may stand inside a loop.
FROM_START, FROM_END, BEFORE, AFTER, LOOP_CURSOR, SEARCH_CURSOR, SPAN = range(7)

# Modes: the class lies from LOW to HIGH; it is at most HIGH and the truths at LOW hold for it; it has bit LOW.
RANGE, TRUTHS, BIT = range(3)

# Where a probe's class stands in a packed row: it is `row[WORD] >> SHIFT & MASK`.
WORD, SHIFT, MASK = range(3)
FIELD_WIDTH = 3

STOP = -1
REJECTED, SAME_LABEL = -1, -2
