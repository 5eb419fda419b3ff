"""Sentences and charts for slices and the verdict."""
