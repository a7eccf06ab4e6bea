"""Beyond the paper: several sketches of a video, in order of time."""
