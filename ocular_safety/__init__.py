"""A safety filter between a robot's controller and its motors."""
