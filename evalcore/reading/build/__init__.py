"""A plan and its tables to a study."""
