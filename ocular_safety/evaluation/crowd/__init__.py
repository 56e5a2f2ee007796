"""Crossings of recorded crowds, behind the filter and behind the Collision Monitor."""
