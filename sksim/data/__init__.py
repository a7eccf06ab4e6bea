"""Collections and benchmarks, the demo, and running jobs over them."""
