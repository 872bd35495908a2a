"""Sources in uploaded tables: side by side in each row, or stacked with a row for each."""
