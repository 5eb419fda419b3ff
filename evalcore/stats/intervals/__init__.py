"""95% intervals of any statistic that is a function of sums."""
