"""Reads recordings, without ROS."""
