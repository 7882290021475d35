"""The recall test: what each profile remembers, and what that costs."""
