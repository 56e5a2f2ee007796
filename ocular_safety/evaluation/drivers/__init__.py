"""What commands the robot in a scenario. None of them knows of the floor or the filter."""
