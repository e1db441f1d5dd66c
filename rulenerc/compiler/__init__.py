"""From syntax trees to a program: data for the matcher's kernels."""
