"""Scenarios for the simulated wheeled robot, and how one is run and measured."""
