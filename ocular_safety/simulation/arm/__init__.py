"""An arm in PyBullet, with its cameras, scenes and controllers."""
