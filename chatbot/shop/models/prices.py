from decimal import Decimal

from django.core.validators import MinValueValidator
from django.db import models
from django.utils.translation import gettext_lazy as _


class ModelPrice(models.Model):
    shop = models.ForeignKey("Shop", models.CASCADE, related_name="prices")
    model = models.CharField(_("model"), max_length=200, unique=True)
    prompt = models.DecimalField(
        _("a million tokens in"), max_digits=10, decimal_places=4, validators=[MinValueValidator(0)]
    )
    completion = models.DecimalField(
        _("a million tokens out"),
        max_digits=10,
        decimal_places=4,
        validators=[MinValueValidator(0)],
    )

    class Meta:
        ordering = ["model"]
        verbose_name = _("model price")
        verbose_name_plural = _("model prices")

    def __str__(self) -> str:
        return self.model

    def of(self, prompt_tokens: int, completion_tokens: int) -> Decimal:
        return (self.prompt * prompt_tokens + self.completion * completion_tokens) / 1_000_000
