"""Scores of models against gold."""
