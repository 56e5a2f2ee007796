"""What the robot is driving on, from images of floor labels."""
