"""The recall test."""
