# Apertium's symbols, for its own streams and for CG-3 streams made from them.

# A word that the analyser does not know is most often a name if it has a capital.
(Unknown): PROPN
(unknown): X

np ant: PROPN NameType=Giv
np cog: PROPN NameType=Sur
np loc: PROPN NameType=Geo
np top: PROPN NameType=Geo
np org: PROPN NameType=Com
np: PROPN
"n": NOUN
adj: ADJ
vblex: VERB
v: VERB
vbsint: VERB
vbper: VERB
vbser: AUX
vbhaver: AUX
vbmod: AUX
vbdo: AUX
vaux: AUX
cop: AUX
adv: ADV
preadv: ADV
postadv: ADV
det: DET
predet: DET
prn: PRON
rel: PRON
num: NUM
pr: ADP
post: ADP
spost: ADP
cnjcoo: CCONJ
cnjloc: CCONJ
cnjsub: SCONJ
cnjadv: SCONJ
ij: INTJ
part: PART
abbr: NOUN Abbr=Yes
acr: Abbr=Yes
sent: PUNCT
cm: PUNCT
punct: PUNCT
lpar: PUNCT
rpar: PUNCT
lquot: PUNCT
rquot: PUNCT
lquest: PUNCT
quot: PUNCT
guio: PUNCT
apos: PUNCT
mon: SYM
percent: SYM

# Basque endings are parts of their own, which + names by their lemma.
+a art: Case=Abs Definite=Def
+k post: Case=Erg
+i post: Case=Dat
+en post: Case=Gen
+ko post: Case=Loc
+an post: Case=Ine
+ra post: Case=All
+raino post: Case=Ter
+rantz post: Case=Lat
+tik post: Case=Abl
+ekin post: Case=Com
+z post: Case=Ins
+entzat post: Case=Ben
+gatik post: Case=Cau
+ik post: Case=Par
+tzat post: Case=Ess

nom: Case=Nom
acc: Case=Acc
gen: Case=Gen
dat: Case=Dat
abl: Case=Abl
ins: Case=Ins
voc: Case=Voc
erg: Case=Erg
ine: Case=Ine
ela: Case=Ela
ill: Case=Ill
ade: Case=Ade
all: Case=All
ess: Case=Ess
com: Case=Com
par: Case=Par
tra: Case=Tra
abe: Case=Abe
n loc: Case=Loc  # after np, loc marks a place
sg: Number=Sing
pl: Number=Plur
du: Number=Dual
m: Gender=Masc
f: Gender=Fem
nt: Gender=Neut
ut: Gender=Com
def: Definite=Def
ind: Definite=Ind
p1: Person=1
p2: Person=2
p3: Person=3
comp: Degree=Cmp
sup: Degree=Sup
ord: NumType=Ord
inf: VerbForm=Inf
ger: VerbForm=Ger
pp: VerbForm=Part
pri: Mood=Ind Tense=Pres
pres: Tense=Pres
past: Tense=Past
pii: Mood=Ind Tense=Imp
ifi: Mood=Ind Tense=Past
fti: Mood=Ind Tense=Fut
prs: Mood=Sub Tense=Pres
imp: Mood=Imp
