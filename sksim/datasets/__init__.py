"""The public data sets behind the published reports: where each comes from, and how it is prepared."""
