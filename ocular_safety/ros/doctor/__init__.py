"""What `doctor` hears on a live graph, and what it finds wrong there."""
