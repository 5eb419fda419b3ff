"""A study and options to a result: one package for each question."""
