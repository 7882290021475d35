"""The customer's chat page and its socket."""
