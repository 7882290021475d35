import re
from zoneinfo import available_timezones

import phonenumbers
from babel.numbers import is_currency
from django.core.exceptions import ValidationError
from django.core.validators import RegexValidator, validate_email
from django.utils.translation import gettext_lazy as _

# These go into a header, so nothing else may.
_SITE = re.compile(r"https?://(?:\*\.)?[a-z0-9-]+(?:\.[a-z0-9-]+)*(?::\d{1,5})?/?", re.I | re.A)

validate_colour = RegexValidator(r"\A#[0-9a-fA-F]{6}\Z", _("Use a colour such as #0f766e."))


def listed(text: str) -> list[str]:
    return re.findall(r"[^\s,;，；]+", text)


def validate_currency(code: str) -> None:
    if not is_currency(code):
        raise ValidationError(
            _("Use a three-letter currency code in capitals, such as CNY or USD.")
        )


def validate_time_zone(name: str) -> None:
    if name not in available_timezones():
        raise ValidationError(_("Use a time zone name such as Asia/Shanghai or America/New_York."))


def validate_countries(codes: str) -> None:
    if not set(listed(codes.upper())) <= phonenumbers.SUPPORTED_REGIONS:
        raise ValidationError(_("Use two-letter country codes, such as CN, US."))


def validate_sites(sites: str) -> None:
    for site in listed(sites):
        if not _SITE.fullmatch(site):
            problem = _("Write “%(site)s” as https://shop.example.com, with no path.")
            raise ValidationError(problem, params={"site": site})


def validate_emails(addresses: str) -> None:
    for address in listed(addresses):
        validate_email(address)
