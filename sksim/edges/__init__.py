"""Search by line sketch: descriptors, retrieval and evaluation."""
