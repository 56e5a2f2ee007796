"""Planners that use calibrated uncertainty."""
