"""Conformal thresholds and partitions. Nothing here knows of robots."""
