# The default language file. A grammar without a language gets these lists, and so does a language whose file lacks one
# of the keys. docs/languages.md describes every key. Model-labelled; MIT licence.

# Names
agreement: [Case, Number]     # the features in which the inflected words of a name agree with its head
agreeing_words: [ADJ]         # the parts of speech that inflect along with the head
dictionary_cases: [Nom, Abs]  # a word in one of these cases is in its dictionary form
head: last                    # the word of a name that takes the case ending
surname: last

# Quotation marks. A mark in both lists opens and closes in turn.
opening_quotes: ["«", "“", "„", "‘", "‹", "``", '"']
closing_quotes: ["»", "”", "›", "''", '"']

# Sentences
sentence_stops: [".", "!", "?", "…", "。", "！", "？", "؟", "।"]
ordinals: [roman]
leading_abbreviations: [
  Mr, Mrs, Ms, Messrs, Dr, Prof, Sra, Srta, Mt, Ft, Mme, Mlle, Dra, Dña, Sig, Ing, Hr, Fr,
  Gov, Sen, Rep, Gen, Col, Lt, Sgt, Capt, Cmdr, Adm, Maj, Rev, Hon, Pres, vs, e.g, i.e, cf,
  dr, prof, ifj, özv, adib,
]
abbreviations: [
  Sr, Jr, St, Inc, Corp, Co, Ltd, Bros, Ave, Blvd, Dept, Univ, Ph.D,
  Feb, Aug, Sept, Oct, Nov, Dec,
  Kft, Rt, Zrt, Nyrt, Bt, Jn, jn,
]
final_abbreviations: [etc]
number_abbreviations: ["No", Nos, Nr, Art, Fig, Vol, p, pp, Jan, Mar, Apr, Jun, Jul, Sep]
sentence_starters: [
  The, A, An, This, That, These, Those, There, Here, Some, Any, All, Both, Each, Every, Many, Most, Much, Few, Several,
  Such, Other, Another, "No", None, Nothing, Nobody, Everyone, Everything, Someone, Something, One,
  I, You, He, She, It, We, They, My, Your, His, Her, Its, Our, Their,
  Who, Whose, What, Which, When, Where, Why, How, Whether, Whatever,
  And, But, Or, Nor, Yet, If, Unless, Because, Since, Although, Though, While, Whereas, As, Once, Until,
  In, "On", At, By, For, From, With, Without, Within, Of, To, Into, About, After, Before, During, Under, Over, Among,
  Between, Through, Against, Despite, According, Like, Unlike,
  However, Moreover, Meanwhile, Nevertheless, Therefore, Thus, Then, Now, Today, Yesterday, Tomorrow, Later, Earlier,
  Soon, Still, Also, Even, Only, Just, Not, Never, Perhaps, Maybe, Instead, Indeed, Finally, Last, Next, "Yes", Please,
  Is, Are, Was, Were, Has, Have, Had, Does, Did, Would, Could, Should, Must, Let,
]

# Words
clitics: ["'s", "'ll", "'ve"]  # split off a word's end, as treebanks do
hyphen_suffixes: [based, led, born, made, run, built, bound, held, style, like, area, wide, era, speaking, "*ed"]
hyphen_prefixes: [anti, pro, ex, non, pre, post, mid]
