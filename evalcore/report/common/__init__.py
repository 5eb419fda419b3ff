"""Colours, tables and phrases that several questions share."""
