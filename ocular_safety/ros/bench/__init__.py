"""The rows of `bench` that run the nodes as processes, over DDS."""
