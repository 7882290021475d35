from django.apps import AppConfig
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class ContextmodeConfig(AppConfig):
    name = "contextmode"
    verbose_name = _("Memory")
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from contextmode.models import Profile, Slot, SlotRule
        from contextmode.services import defaults, revisions

        revisions.watch(revisions.CONFIGURATION, Profile, Slot, SlotRule)
        post_migrate.connect(defaults.install_defaults, sender=self)
