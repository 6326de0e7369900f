"""The two operations of each metric, and the registry."""
