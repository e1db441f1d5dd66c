"""The morphological features and the values that Universal Dependencies defines."""

# The universal features of Universal Dependencies, then those that several of its treebanks add.
UD_FEATURES = frozenset(
    """Abbr Animacy Aspect Case Clusivity Definite Degree Deixis DeixisRef Evident ExtPos Foreign Gender Mood NounClass
    NumType Number Person Polarity Polite Poss PronType Reflex Tense Typo VerbForm Voice
    AdpType AdvType Clitic ConjType Derivation Echo Form HebBinyan Hyph InfForm NameType NounType NumForm NumValue
    PartForm PartType Prefix PrepCase PunctSide PunctType Style Subcat Variant VerbType""".split()  # noqa: SIM905
)
# The values that Universal Dependencies defines. A corpus may have others.
_UNIVERSAL = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X",
    "deprel": "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse dislocated "
    "expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct reparandum root vocative "
    "xcomp",
    "Animacy": "Anim Hum Inan Nhum",
    "Aspect": "Hab Imp Iter Perf Prog Prosp",
    "Case": "Abe Abl Abs Acc Add Ade All Ben Cau Cmp Cns Com Dat Del Dis Ela Equ Erg Ess Gen Ill Ine Ins Lat Loc Nom "
    "Par Per Sbe Sbl Spl Sub Sup Tem Ter Tra Voc",
    "Definite": "Com Cons Def Ind Spec",
    "Degree": "Abs Aug Cmp Dim Equ Pos Sup",
    "Gender": "Com Fem Masc Neut",
    "Mood": "Adm Cnd Des Imp Ind Int Irr Jus Nec Opt Pot Prp Qot Sub",
    "NumType": "Card Dist Frac Mult Ord Range Sets",
    "Number": "Coll Count Dual Grpa Grpl Inv Pauc Plur Ptan Sing Tri",
    "Person": "0 1 2 3 4",
    "PronType": "Art Dem Emp Exc Ind Int Neg Prs Rcp Rel Tot",
    "Tense": "Fut Imp Past Pqp Pres",
    "VerbForm": "Conv Fin Gdv Ger Inf Part Sup Vnoun",
}
UNIVERSAL_VALUES = {name: values.split() for name, values in _UNIVERSAL.items()}
