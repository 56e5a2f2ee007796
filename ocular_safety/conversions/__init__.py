"""Between messages and records. Only attributes are used, so rclpy's and a bag's both work."""
