"""Simulated robots and sensors. Only this package imports PyBullet."""
