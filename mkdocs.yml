# `mkdocs serve` shows the manual in a browser, and `mkdocs build` writes it to site/.
site_name: rulenerc
site_description: A finite-state rule engine for named entities
strict: true
use_directory_urls: false
exclude_docs: tools/
hooks: [docs/tools/site_hooks.py]

validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn

theme:
  name: material
  font: false  # the default fonts come from another host
  features: [navigation.sections, navigation.footer, content.code.copy, search.highlight]
  palette:
    - {media: "(prefers-color-scheme: light)", scheme: default}
    - {media: "(prefers-color-scheme: dark)", scheme: slate}

plugins: [search]
extra_css: [site.css]
extra_javascript: [search.js]

# Only what Git hosts show in the same way.
markdown_extensions:
  - toc: {permalink: true}
  - pymdownx.highlight
  - pymdownx.superfences: {preserve_tabs: true}

nav:
  - Overview: index.md
  - Getting started:
      - install.md
      - tutorial.md
      - inflection.md
      - own-label.md
      - coming-from.md
  - Finding names:
      - recognizers.md
      - names.md
      - raw-text.md
  - Writing rules:
      - language.md
      - lexicons.md
      - languages.md
      - workbench.md
      - studio.md
      - evaluation.md
      - editors/README.md
  - Learning rules:
      - learn.md
      - methods.md
      - compile.md
      - papers.md
  - Files and other programs:
      - formats.md
      - datasets.md
      - markup.md
      - python.md
      - spacy.md
      - scale.md
  - Reference:
      - commands.md
      - glossary.md
      - lexicons/README.md
      - figures.md
      - architecture.md
      - CHANGELOG.md
