"""The learners of `learn --method`: trees, linear models, boosting, tries and votes."""
