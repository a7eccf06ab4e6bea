"""Beyond the paper: advice on how to draw, for people who err as real ones do."""
