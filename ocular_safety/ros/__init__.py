"""The only importer of rclpy: runs components as nodes, and nodes as processes."""
