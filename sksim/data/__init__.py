"""Images, video, collections and benchmarks, and the one place that saves and loads."""
