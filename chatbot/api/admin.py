from django.contrib import admin
from django.http import HttpRequest

from chatbot.api.models import ApiKey


@admin.register(ApiKey)
class ApiKeyAdmin(admin.ModelAdmin):
    """Keys are made by `create_api_key`, and revoked by deleting them here."""

    list_display = ["name", "beginning", "created_at"]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False
