"""Turns sensors' messages into obstacles, seen space and an estimate of the robot's motion."""
