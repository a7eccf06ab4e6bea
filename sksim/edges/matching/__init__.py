"""Beyond the paper: `best`, `deep`, `hog`, and the methods that users bring."""
