"""Explains what a host project has left out. Loaded only where the admin is installed."""

from django.apps import apps
from django.conf import settings
from django.core import checks
from django.utils.module_loading import import_string


@checks.register(checks.Tags.admin)
def check_host(**kwargs: object) -> list[checks.CheckMessage]:
    problems: list[checks.CheckMessage] = []
    if not apps.is_installed("django_htmx"):
        problems.append(
            checks.Error(
                "The rule editor's try-it box needs the htmx script from django-htmx.",
                hint='Add "django_htmx" to INSTALLED_APPS.',
                id="contextmode.E001",
            )
        )
    if not settings.USE_TZ:
        problems.append(
            checks.Error(
                "Dates such as “next Friday” are read against times with a zone.",
                hint="Set USE_TZ = True.",
                id="contextmode.E002",
            )
        )
    if path := getattr(settings, "CONTEXTMODE_SURROUNDINGS", None):
        try:
            import_string(path)
        except ImportError as error:
            problems.append(
                checks.Warning(
                    f"No rule can run, since CONTEXTMODE_SURROUNDINGS cannot be imported: {error}",
                    hint="Name a function that returns Surroundings, or remove the setting.",
                    id="contextmode.W001",
                )
            )
    if not getattr(settings, "SIMPLE_HISTORY_ENABLED", True):
        problems.append(
            checks.Warning(
                "Changes to slots and rules are not recorded, so they cannot be reverted.",
                hint="Remove SIMPLE_HISTORY_ENABLED = False.",
                id="contextmode.W002",
            )
        )
    return problems
