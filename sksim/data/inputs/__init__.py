"""What users type and save: checks of values, names of files, CSV, and their own code."""
