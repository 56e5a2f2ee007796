"""Each parameter once: its type, range, default and meaning."""
