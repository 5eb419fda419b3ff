"""A regular package, so that an installed one called `tests` cannot shadow it."""
