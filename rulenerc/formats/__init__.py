"""Reads and writes corpus files.

A file goes through these steps. `sources` gets its bytes, `detect` finds its format in `registry`, and that format's
`Reader` surveys its head. `chunks` cuts the bytes between sentences, the reader parses each chunk into `Content`, and
`parsed` adds tokens and documents to make a frozen `Parsed` block. `stream` runs all this on several threads. `output`
then either has the content put new entities into its own bytes, or has a `Writer` print it in another format.
"""
