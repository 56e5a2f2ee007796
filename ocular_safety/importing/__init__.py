"""Turns the files of Nav2, ros2_control and twist_mux into a parameter file."""
