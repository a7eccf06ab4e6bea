"""Colour sketches: signatures, ranking, and the simulation of people who draw."""
