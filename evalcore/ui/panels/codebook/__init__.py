"""Panels over every question and round."""
