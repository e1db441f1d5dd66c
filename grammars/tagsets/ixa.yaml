# The IXA group's tags for Basque (Morfeus, Eustagger, EPEC), as in the CoNLL 2007 treebank.

# Parts of speech. Subcategories come first, since the first line that fits wins.
IZE_IZB: PROPN
IZE_LIB: PROPN NameType=Geo
IZB: PROPN
LIB: PROPN NameType=Geo
IZE_ZKI: NUM
DET_DZH: NUM NumType=Card
DZH: NUM NumType=Card
DET_ORD: ADJ NumType=Ord
ORD: ADJ NumType=Ord
LOT_MEN: SCONJ
LOT MEN: SCONJ
IZE SIG: PROPN Abbr=Yes
IZE: NOUN
ADJ: ADJ
ADI: VERB
ADT: VERB VerbForm=Fin
ADL: AUX VerbForm=Fin
ADB: ADV
DET: DET
IOR: PRON
LOT: CCONJ
PRT: PART
ITJ: INTJ
SIG: PROPN Abbr=Yes
LAB: NOUN Abbr=Yes
SNB: SYM
BST: X
ERL: X
PUNT: PUNCT
PUNT_*: PUNCT
BEREIZ: PUNCT

# Cases. GEN is the possessive genitive and GEL the local one.
ABS: Case=Abs
ERG: Case=Erg
DAT: Case=Dat
GEN: Case=Gen
GEL: Case=Loc
INE: Case=Ine
ALA: Case=All
ABL: Case=Abl
ABU: Case=Ter
ABZ: Case=Lat
SOZ: Case=Com
INS: Case=Ins
DES: Case=Ben
MOT: Case=Cau
PAR: Case=Par
PRO: Case=Ess
DESK: Case=Loc

# Of stacked cases and postpositions, as in GEN_aurka_GEL, the last counts.
"*_ABS": Case=Abs
"*_GEN": Case=Gen
"*_GEL": Case=Loc
"*_INE": Case=Ine
"*_ALA": Case=All
"*_ABL": Case=Abl
"*_INS": Case=Ins

NUMS: Number=Sing
NUMP: Number=Plur
PH: Number=Plur
MUGM: Definite=Def
MG: Definite=Ind
BIZ+: Animacy=Anim
BIZ-: Animacy=Inan
KONP: Degree=Cmp
SUP: Degree=Sup
PART: VerbForm=Part
ADOIN: VerbForm=Inf
ADIZE: VerbForm=Vnoun
BURU: Aspect=Perf
EZBU: Aspect=Imp
GERO: Aspect=Prosp
PNT: Aspect=Prog
