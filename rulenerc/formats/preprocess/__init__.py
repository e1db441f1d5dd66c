"""Gives text its tokens and their morphology: the tokenizer, external taggers and tagsets."""
