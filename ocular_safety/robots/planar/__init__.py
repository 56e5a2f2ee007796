"""Wheeled robots. The axes are ahead, left and yaw; poses are (x, y, yaw)."""
