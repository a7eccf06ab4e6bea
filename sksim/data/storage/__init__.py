"""What sksim writes: results with their declarations, and the cache."""
