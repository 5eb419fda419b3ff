"""Findings as slides, a web page, a workbook or text."""
