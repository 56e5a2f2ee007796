"""A PyBullet robot on floors of different friction. Its truth never reaches the filter."""
