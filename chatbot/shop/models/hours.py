from datetime import datetime, timedelta

from django.db import models
from django.utils.dates import WEEKDAYS, WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _


class OpeningHours(models.Model):
    """When staff are at the desk, in the shop's time zone. The bot answers at any hour."""

    shop = models.ForeignKey("Shop", models.CASCADE, related_name="hours")
    first_day = models.PositiveSmallIntegerField(_("from"), choices=WEEKDAYS, default=0)
    last_day = models.PositiveSmallIntegerField(_("through"), choices=WEEKDAYS, default=4)
    opens = models.TimeField(_("opens"))
    closes = models.TimeField(_("closes"), help_text=_("An earlier time is on the next day."))

    class Meta:
        ordering = ["first_day", "opens"]
        verbose_name = verbose_name_plural = _("opening hours")

    def __str__(self) -> str:
        days = dict.fromkeys(str(WEEKDAYS_ABBR[day]) for day in (self.first_day, self.last_day))
        return f"{'–'.join(days)} {self.opens:%H:%M}–{self.closes:%H:%M}"

    def cover(self, now: datetime) -> bool:
        if self.opens < self.closes:
            return self._on(now) and self.opens <= now.time() < self.closes
        since_yesterday = self._on(now - timedelta(days=1)) and now.time() < self.closes
        return since_yesterday or (self._on(now) and now.time() >= self.opens)

    def _on(self, day: datetime) -> bool:
        return (day.weekday() - self.first_day) % 7 <= (self.last_day - self.first_day) % 7
