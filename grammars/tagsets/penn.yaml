# The Penn Treebank's tags. IN also marks subordinating conjunctions, and the verb tags also auxiliaries.
NN: NOUN Number=Sing
NNS: NOUN Number=Plur
NNP: PROPN Number=Sing
NNPS: PROPN Number=Plur
JJ: ADJ Degree=Pos
JJR: ADJ Degree=Cmp
JJS: ADJ Degree=Sup
AFX: ADJ
RB: ADV
RBR: ADV Degree=Cmp
RBS: ADV Degree=Sup
WRB: ADV PronType=Int
VB: VERB VerbForm=Inf
VBD: VERB Mood=Ind Tense=Past VerbForm=Fin
VBG: VERB VerbForm=Ger
VBN: VERB Tense=Past VerbForm=Part
VBP: VERB Mood=Ind Tense=Pres VerbForm=Fin
VBZ: VERB Mood=Ind Number=Sing Person=3 Tense=Pres VerbForm=Fin
MD: AUX VerbForm=Fin
PRP: PRON PronType=Prs
PRP$: PRON Poss=Yes PronType=Prs
WP: PRON PronType=Int
WP$: PRON Poss=Yes PronType=Int
EX: PRON
DT: DET
PDT: DET
WDT: DET PronType=Int
CD: NUM NumType=Card
CC: CCONJ
IN: ADP
RP: ADP
TO: PART
POS: PART
UH: INTJ
FW: X Foreign=Yes
LS: X
ADD: X
GW: X
$: SYM
"#": SYM
".": PUNCT
",": PUNCT
":": PUNCT
"(": PUNCT
")": PUNCT
"``": PUNCT
"''": PUNCT
'"': PUNCT
-LRB-: PUNCT
-RRB-: PUNCT
HYPH: PUNCT
NFP: PUNCT
