"""What the sensors say about the ground, obstacles and motion."""
