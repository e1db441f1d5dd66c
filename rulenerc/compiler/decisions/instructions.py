"""The jump code that decisions compile to: a table with a row of `WIDTH` integers for each instruction.

Every instruction has an OPERATION and two jump targets, YES and NO. A place is the pair of columns PLACE and INDEX:
`before(2)` is (BEFORE, 2). The other columns are operands, which have a name for each of their uses.

operation  does                                                                      goes on to
TEST       tests whether some reading at a place passes; fails without a token       YES or NO
ENTER      makes the first reading at a place the current one                        YES, or NO without a token
CHECK      tests the current reading; its place is that of its ENTER                 YES or NO
NEXT       makes the next reading the current one                                    YES, or NO after the last
SET        points the cursor CURSOR at a place                                       YES
STEP       moves that cursor by STRIDE                                               YES, or NO beyond the span
PREVIOUS   looks up the label DISTANCE tokens back in the truths at TRUTH_OFFSET     YES or NO
ADD        adds the row of weights ADDED_ROW                                         YES
LOOK_UP    adds the row that the table at TABLE_OFFSET gives for the probe's class,  YES
           or OUTSIDE_ROW without a token
DECIDE     ends with LABEL, the weight in row WEIGHT_ROW, and the origin ORIGIN
MARK       records that the condition numbered CONDITION holds for the span          YES

For example, `if word(1)[capitalized]: PER` followed by `reject` becomes

    0  DECIDE  reject
    1  DECIDE  PER
    2  TEST    (FROM_START, 0), the probe of `capitalized`, RANGE 1 to 1; YES 1, NO 0

and starts at instruction 2. The constants are plain integers, so that kernels can use them.
"""

TEST, ENTER, CHECK, NEXT, SET, STEP, PREVIOUS, ADD, LOOK_UP, DECIDE, MARK = range(11)

OPERATION, PLACE, INDEX, PROBE, MODE, LOW, HIGH, NEGATED, YES, NO = range(10)
WIDTH = 10

# Operands of different operations share a column.
CURSOR = PROBE
STRIDE = DISTANCE = ORIGIN = INDEX
TRUTH_OFFSET = BIT_NUMBER = ADDED_ROW = TABLE_OFFSET = LABEL = CONDITION = LOW
OUTSIDE_ROW = WEIGHT_ROW = HIGH

# Places. `word(any)` has a cursor of its own, because it may stand inside a loop.
FROM_START, FROM_END, BEFORE, AFTER, LOOP_CURSOR, SEARCH_CURSOR, SPAN = range(7)

# The modes of TEST and CHECK say which classes of the probe pass:
#   RANGE   those from LOW to HIGH
#   TRUTHS  those up to HIGH whose entry in the truths, counted from TRUTH_OFFSET, is set
#   BIT     those that have the bit BIT_NUMBER
RANGE, TRUTHS, BIT = range(3)

# The columns that say where a probe's class stands in a packed row: it is `row[WORD] >> SHIFT & MASK`.
WORD, SHIFT, MASK = range(3)
FIELD_WIDTH = 3

STOP = -1  # as a jump target
REJECTED, SAME_LABEL = -1, -2  # as a label
