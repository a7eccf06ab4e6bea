"""Sketches that people drew: replaying them, modelling their errors, and fitting a ranker to them."""
