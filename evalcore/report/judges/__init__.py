"""Sentences and charts for models as judges."""
