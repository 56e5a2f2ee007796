"""How the stack copes when the floor or the robot changes in mid-run."""
