"""From votes to one label for each item."""
