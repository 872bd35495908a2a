"""The processes that run heavy requests."""
