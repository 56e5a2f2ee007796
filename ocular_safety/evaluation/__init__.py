"""The evidence: replay, seeded campaigns and timings."""
