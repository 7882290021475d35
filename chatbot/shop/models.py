from zoneinfo import ZoneInfo, available_timezones

import phonenumbers
from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from contextmode.core.language import Language
from contextmode.services.revisions import CONFIGURATION, until_edited


def validate_currency(code: str) -> None:
    if not is_currency(code):
        raise ValidationError(
            _("Use a three-letter currency code in capitals, such as CNY or USD.")
        )


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(_("Use a time zone name such as Asia/Shanghai or America/New_York."))


def validate_countries(codes: str) -> None:
    if not set(codes.replace(",", " ").upper().split()) <= phonenumbers.SUPPORTED_REGIONS:
        raise ValidationError(_("Use two-letter country codes, such as CN, US."))


class Shop(models.Model):
    """The one row of settings that belong to the operator rather than to the deployment."""

    name = models.CharField(_("name"), max_length=80, blank=True)
    name_zh = models.CharField(_("name in Chinese"), max_length=80, blank=True)
    greeting = models.TextField(_("greeting"), max_length=500, blank=True)
    greeting_zh = models.TextField(_("greeting in Chinese"), max_length=500, blank=True)
    suggestions = models.TextField(
        _("suggested questions"), max_length=1000, blank=True, help_text=_("One on each line.")
    )
    suggestions_zh = models.TextField(
        _("suggested questions in Chinese"),
        max_length=1000,
        blank=True,
        help_text=_("One on each line."),
    )
    currency = models.CharField(
        _("currency"), max_length=3, default="CNY", validators=[validate_currency]
    )
    time_zone = models.CharField(
        _("time zone"), max_length=64, default="Asia/Shanghai", validators=[validate_time_zone]
    )
    countries = models.CharField(
        _("countries"),
        max_length=60,
        default="CN, US",
        validators=[validate_countries],
        help_text=_("A phone number without a prefix is tried in these countries, in order."),
    )

    class Meta:
        verbose_name = verbose_name_plural = _("shop settings")
        constraints = [models.CheckConstraint(condition=models.Q(id=1), name="one_shop")]

    def __str__(self) -> str:
        return self.name or self.name_zh or gettext("Our shop")

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def country_codes(self) -> tuple[str, ...]:
        return tuple(self.countries.replace(",", " ").upper().split())

    def name_in(self, language: Language) -> str:
        return (self.name_zh if language == "zh" else "") or self.name or self.name_zh

    def greeting_in(self, language: Language) -> str:
        return self.greeting_zh if language == "zh" else self.greeting

    def suggestions_in(self, language: Language) -> list[str]:
        lines = (self.suggestions_zh if language == "zh" else self.suggestions).splitlines()
        return [line.strip() for line in lines if line.strip()]


@until_edited(CONFIGURATION)
def current_shop() -> Shop:
    """The settings as they stand, shared between threads: read them, and edit a fresh row."""
    return Shop.objects.first() or Shop(id=1)
