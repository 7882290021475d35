"""Makes and checks API keys. They are random, so a fast hash keeps them as well as a slow one."""

import hashlib
import secrets

from django.http import HttpRequest
from ninja.security import HttpBearer

from chatbot.api.models import ApiKey
from chatbot.conversations.threads import in_database


def create_key(name: str) -> str:
    key = f"cm_{secrets.token_urlsafe(32)}"
    row = ApiKey(name=name, beginning=key[:8], digest=_digest(key))
    row.full_clean()
    row.save()
    return key


class KeyAuth(HttpBearer):
    async def authenticate(self, request: HttpRequest, token: str) -> ApiKey | None:
        return await in_database(ApiKey.objects.filter(digest=_digest(token)).first)


def _digest(key: str) -> str:
    return hashlib.sha256(key.encode()).hexdigest()
