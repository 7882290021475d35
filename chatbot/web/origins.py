"""Which pages may open the socket."""

from collections.abc import Mapping
from typing import Any

from django.conf import settings
from django.http.request import split_domain_port, validate_host


def comes_from_our_page(scope: Mapping[str, Any]) -> bool:
    """Channels' own validator would let in any port of an allowed host."""
    headers = {name: value.decode("latin-1").lower() for name, value in scope["headers"]}
    origin, host = headers.get(b"origin", ""), headers.get(b"host", "")
    ours = origin in (f"http://{host}", f"https://{host}")
    allowed = validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)
    return (ours and allowed) or origin in settings.CSRF_TRUSTED_ORIGINS
