"""Sections of the pages for a study of spans."""
