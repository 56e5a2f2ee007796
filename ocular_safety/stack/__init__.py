"""The nodes without ROS: what each listens to and sends, and a loop that runs them in lockstep."""
