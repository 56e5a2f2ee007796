"""Driving on the simulator, logged as on a real robot."""
