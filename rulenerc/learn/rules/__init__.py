"""The learner of `--method rules`, which writes an ordered list of pattern rules without weights."""
