"""The context engine in pure Python: no Django, I/O, clock or settings."""
