"""The shop's own settings, which the operator edits in the admin."""
