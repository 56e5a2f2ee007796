"""A chain of joints on a fixed base. Link k is all that the first k joints move."""
