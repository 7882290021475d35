"""The rule editor, profiles and the session inspector, on Django's default admin site."""

from contextmode.admin import checks, hunches, profiles, rules, sessions, slots

__all__ = ["checks", "hunches", "profiles", "rules", "sessions", "slots"]
