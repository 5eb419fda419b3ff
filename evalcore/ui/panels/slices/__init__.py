"""The Slices page, and the verdict on Compare."""
