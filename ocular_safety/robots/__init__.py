"""The geometry and motion of each kind of robot."""
