"""Bytes to a table."""
