"""Formats made of records with named values: the objects of a JSON file, or the rows of Parquet and CSV.

The syntax of a file and the meaning of its records are kept apart, so that any of one goes with any of the other.

- `json_file`, `parquet`, `csv_file` and `pubtator` each give a chunk as a `table.Table`, and write changed values back.
- A record holds either a tokenized sentence (`sentences`) or a text (`texts`). `layout` finds out which.
- Entities are a list of tags, or a list of spans (`spans`). That package also has each tool's own rules.
"""
