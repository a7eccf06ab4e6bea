"""One search over colour, lines, words and feedback, and simulated sessions with it."""
