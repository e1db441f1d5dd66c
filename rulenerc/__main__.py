"""Runs the command as `python -m rulenerc`."""

from rulenerc.cli.main import main

main()
