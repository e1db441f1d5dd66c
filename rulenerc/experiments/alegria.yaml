# The experiments of Alegria, Arregi, Ezeiza and Fernandez, "Lessons from the Development of a Named Entity Recognizer
# for Basque", with the figures that they publish.
#
# A system is a method and its variants, A/B/C is a simple vote, and "A > B" finds names by A and types them by B.

eihera: {grammar: eu/eihera-paper, boundaries: identify}

# The paper adds lists from the Basque WordNet. These stand in for them.
wordnet: [eu/xuxen-person-nouns.txt, eu/heads.txt, eu/xuxen-places.txt, eu/geonames-towns.txt]

methods: {NB: naive-bayes, Sydney: trie-hmm, SVM: svm, C4.5: c45, Abionet: adaboost}

tables:
  - title: Table 1. Eihera's identification
    task: identification
    columns: [precision, recall, F1]
    rows:
      Eihera: [84.65, 86.10, 85.37]

  - title: Table 3. Identification by each method
    task: identification
    columns: [precision, recall, F1]
    rows:
      NB: [46.08, 54.76, 50.05]
      Sydney: [74.74, 77.54, 76.12]
      SVM: [85.02, 81.93, 83.44]
      C4.5: [86.74, 82.57, 84.60]
      Eihera: [84.65, 86.10, 85.37]
      Abionet-BIO: [89.22, 85.88, 87.52]
      Abionet: [89.81, 85.78, 87.75]

  - title: Table 4. Identification with words, lemmas or both, F1
    task: identification
    columns: [both, words, lemmas]
    variants: ["", -word, -lem]
    rows:
      NB: [50.05, 50.02, 62.36]
      C4.5: [84.60, 84.59, 84.94]
      SVM: [83.44, 84.25, 83.38]

  - title: Table 5. Selecting instances, with words and lemmas, F1
    task: identification
    columns: [whole, short]
    variants: ["", -short]
    rows:
      NB: [50.05, 62.10]
      C4.5: [84.60, 84.30]
      SVM: [83.44, 84.45]

  - title: Table 6. Selecting instances, with lemmas only, F1
    task: identification
    columns: [whole, short]
    variants: [-lem, -lem-short]
    rows:
      NB: [62.36, 69.68]
      C4.5: [84.94, 84.74]
      SVM: [83.38, 84.36]

  - title: Table 7. The voters of identification
    task: identification
    columns: [precision, recall, F1]
    rows:
      Sydney: [74.74, 77.54, 76.12]
      C4.5: [86.74, 82.57, 84.60]
      C4.5-lem: [85.73, 84.17, 84.94]
      Eihera: [84.65, 86.10, 85.37]
      Abionet: [89.81, 85.78, 87.75]

  - title: Table 8. Identification by vote
    task: identification
    columns: [precision, recall, F1]
    rows:
      Sydney/C4.5/C4.5-lem: [85.59, 84.28, 85.42]
      C4.5/C4.5-lem/Eihera: [86.65, 84.71, 85.67]
      Sydney/C4.5-lem/Eihera: [88.71, 87.38, 88.04]
      Sydney/C4.5/Eihera: [89.49, 87.38, 88.42]
      Abionet/Sydney/C4.5: [90.72, 85.78, 88.18]
      Abionet/Sydney/Eihera: [90.08, 87.38, 88.71]
      Abionet/C4.5/Eihera: [90.47, 87.27, 88.84]

  - title: Table 9. Classification of the gold entities, F1
    task: classification
    columns: [ORG, LOC, PER, all]
    rows:
      C4.5: [71.25, 81.22, 78.82, 75.93]
      SVM: [69.18, 79.81, 76.95, 74.43]
      Abionet: [68.82, 77.61, 76.55, 72.93]
      Eihera: [67.28, 76.49, 77.68, 72.93]
      C4.5+WN: [71.66, 82.70, 79.01, 76.69]
      SVM+WN: [69.43, 78.83, 77.65, 74.43]
      Abionet+WN: [65.65, 77.11, 76.76, 71.75]

  - title: Table 10. Classification without triggers or gazetteers, F1
    task: classification
    columns: [ORG, LOC, PER, all]
    rows:
      C4.5: [71.25, 81.22, 78.82, 75.93]
      C4.5-tr: [70.95, 81.08, 78.89, 75.83]
      C4.5-gz: [61.02, 75.41, 68.35, 67.13]
      Abionet: [68.82, 77.61, 76.55, 72.93]
      Abionet-tr: [67.69, 76.99, 76.50, 72.28]
      Abionet-tr-gz: [65.53, 76.99, 73.11, 70.67]

  - title: Table 11. Classification by vote
    task: classification
    columns: [precision]
    rows:
      C4.5+WN/C4.5-tr/C4.5: [76.69]
      C4.5+WN/SVM/Abionet: [76.69]
      Abionet/Eihera/C4.5+WN: [78.73]
      Abionet-tr-gz/Eihera/C4.5+WN: [77.98]

  - title: Table 12. Identification, then classification
    task: both
    columns: [precision, recall, F1]
    rows:
      Eihera > Eihera: [62.14, 63.48, 62.80]
      C4.5 > C4.5+WN: [67.97, 64.98, 66.44]
      Abionet > Abionet: [66.62, 63.90, 65.24]
      Abionet > C4.5+WN: [71.19, 68.20, 69.62]
      Sydney/C4.5/Eihera > Abionet/Eihera/C4.5+WN: [71.69, 69.92, 70.79]
      Abionet/Sydney/C4.5 > Abionet/Eihera/C4.5+WN: [73.07, 69.38, 71.18]
      Abionet/C4.5/Eihera > Abionet/Eihera/C4.5+WN: [72.50, 70.24, 71.35]

  - title: Table 13. The last system of Table 12, by label
    task: both
    system: Abionet/C4.5/Eihera > Abionet/Eihera/C4.5+WN
    columns: [precision, recall, F1]
    rows:
      PER: [77.90, 73.38, 75.13]
      LOC: [75.83, 79.68, 77.71]
      ORG: [65.49, 63.48, 64.47]
