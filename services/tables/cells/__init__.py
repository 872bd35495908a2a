"""A table's columns as prices, numbers, labels or dates, with one entry for each row."""
