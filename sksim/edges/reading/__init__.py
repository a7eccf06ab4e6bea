"""Beyond the paper: separating a drawing from the page that it is on."""
