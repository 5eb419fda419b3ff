"""Ratings on an ordered scale, and models that stand in for people."""
