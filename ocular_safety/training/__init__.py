"""Fitting models and partitions. A robot that only runs a bundle needs none of this."""
