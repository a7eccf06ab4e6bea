"""The study as one paper, made from the results that are stored in reports/. `make docs` runs this package."""
