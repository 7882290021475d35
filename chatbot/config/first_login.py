"""The staff login that a new installation starts with."""

import secrets

from django.contrib.auth.models import User

USERNAME = "admin"


def create_first_login() -> str | None:
    """Gives the generated password, or None where somebody can log in already."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    password = secrets.token_urlsafe(12)
    user = User(is_staff=True, is_superuser=True)
    user.set_password(password)
    fields = {name: getattr(user, name) for name in ("password", "is_staff", "is_superuser")}
    # Of two processes that start together, one creates it.
    created = User.objects.get_or_create(username=USERNAME, defaults=fields)[1]
    return password if created else None
