"""Other safety filters, for comparison."""
