from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from chatbot.shop.models import Shop


@admin.register(Shop)
class ShopAdmin(admin.ModelAdmin):
    fieldsets = [
        (None, {"fields": ["name", "name_zh", "currency", "time_zone", "countries"]}),
        (
            _("Before the first message"),
            {"fields": ["greeting", "greeting_zh", "suggestions", "suggestions_zh"]},
        ),
    ]

    def changelist_view(
        self, request: HttpRequest, extra_context: dict[str, Any] | None = None
    ) -> HttpResponse:
        shop, _created = Shop.objects.get_or_create(id=1)
        return redirect("admin:shop_shop_change", shop.pk)

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Shop | None = None) -> bool:
        return False
