"""From a table's rows to markets, their results, and the events that they belong to."""
