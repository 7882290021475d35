"""A reusable Django app that decides what a model gets to see of a conversation."""
