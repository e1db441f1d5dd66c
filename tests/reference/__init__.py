"""A slow, literal reading of docs/language.md and docs/lexicons.md, to which the matcher is held.

It shares nothing with the package but the parser. Tokens are numbered through the whole text, and a span is
`(start, end, label)`.
"""
