"""The sections of the Judges page."""
