"""Study parameters, running the notebooks with papermill, and their HTML reports."""
