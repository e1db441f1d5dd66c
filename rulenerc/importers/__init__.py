"""Models and rules of other tools, translated into syntax trees."""
