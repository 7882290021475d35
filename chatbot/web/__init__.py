"""The way in for customers: the chat page and its socket."""
