"""The best repairs for a budget."""
