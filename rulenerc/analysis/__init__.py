"""Works out what a compiled program can match, without running it."""
