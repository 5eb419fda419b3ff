"""What several questions stand on: the scored items, the gold in force, the panel of annotators and the metric."""
