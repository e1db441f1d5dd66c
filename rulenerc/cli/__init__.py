"""The command line. Its modules parse arguments and print results, and leave the work to the other packages."""
