"""Scores the compact model against the stops that happened."""
