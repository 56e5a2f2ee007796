"""What `reproduce` measures on the simulator: each has a measure of its own, and no rival."""
