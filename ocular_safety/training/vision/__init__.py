"""What is learned of the camera: the looks of floors, and the confidence of a segmentation."""
