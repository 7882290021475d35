"""Whose address a request comes from, behind proxies too."""

from collections.abc import Mapping
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

from django.conf import settings
from django.http import HttpRequest


def of_request(request: HttpRequest) -> str:
    return of_peer(request.META.get("REMOTE_ADDR", ""), request.headers.get("X-Forwarded-For", ""))


def of_socket(scope: Mapping[str, Any]) -> str:
    forwarded = (value for name, value in scope["headers"] if name == b"x-forwarded-for")
    return of_peer((scope.get("client") or [""])[0], b",".join(forwarded).decode("latin-1"))


def of_peer(peer: str, forwarded: str) -> str:
    """The client's address. Only the hops that our own proxies appended are trusted."""
    hops = [*filter(None, map(str.strip, forwarded.split(","))), peer]
    try:
        address = ip_address(hops[max(len(hops) - 1 - settings.CHATBOT_PROXIES, 0)])
    except ValueError:
        return peer
    if isinstance(address, IPv6Address):
        # One household gets a whole /64.
        return str(address.ipv4_mapped or ip_network((address, 64), strict=False)[0])
    return str(address)
