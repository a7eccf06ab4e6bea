"""The compiled engine: exact positions of a target for many sketches at once. Nothing here is public."""
