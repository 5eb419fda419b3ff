"""Every question and round together, in sentences and charts."""
