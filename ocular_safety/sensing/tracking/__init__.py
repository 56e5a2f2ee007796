"""Finds what moves in scans, and keeps the robot's list of movers."""
