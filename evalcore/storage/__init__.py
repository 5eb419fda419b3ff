"""Studies and plans on disk: opening files, the saved study, and its schema."""
