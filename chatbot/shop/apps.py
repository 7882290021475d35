from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class ShopConfig(AppConfig):
    name = "chatbot.shop"
    verbose_name = _("Shop")

    def ready(self) -> None:
        from contextmode.services import revisions

        revisions.watch(revisions.CONFIGURATION, *self.get_models())
