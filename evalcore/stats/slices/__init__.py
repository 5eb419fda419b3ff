"""Find the parts of a data set on which a score is worse, from additive sums."""
