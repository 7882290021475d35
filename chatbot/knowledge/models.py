from datetime import datetime
from decimal import Decimal

from django.db import models
from django.utils.translation import gettext_lazy as _

from chatbot.shop.models import validate_currency

# The revisions that advance when products or FAQ entries change.
CATALOGUE = "catalogue"
FAQ = "faq"


class Offer(models.Model):
    """What a product and each of its variants have alike."""

    sku = models.CharField(_("SKU"), max_length=255, blank=True, db_index=True)
    price = models.DecimalField(_("price"), max_digits=14, decimal_places=3, null=True, blank=True)
    sale_price = models.DecimalField(
        _("sale price"), max_digits=14, decimal_places=3, null=True, blank=True
    )
    sale_starts = models.DateTimeField(_("sale starts"), null=True, blank=True)
    sale_ends = models.DateTimeField(_("sale ends"), null=True, blank=True)
    stock = models.IntegerField(
        _("stock"), null=True, blank=True, help_text=_("Leave empty if it is not counted.")
    )
    available = models.BooleanField(
        _("can be ordered"), null=True, blank=True, help_text=_("If unknown, the stock decides.")
    )

    class Meta:
        abstract = True

    @property
    def in_stock(self) -> bool | None:
        if self.available is not None or self.stock is None:
            return self.available
        return self.stock > 0

    def price_at(self, now: datetime) -> Decimal | None:
        on_sale = (
            self.sale_price is not None
            and (self.sale_starts is None or self.sale_starts <= now)
            and (self.sale_ends is None or now < self.sale_ends)
        )
        return self.sale_price if on_sale else self.price


class Product(Offer):
    name = models.CharField(_("name"), max_length=255, db_index=True)
    handle = models.CharField(
        _("handle"),
        max_length=255,
        blank=True,
        db_index=True,
        help_text=_("The product's handle or id on the shop's platform."),
    )
    aliases = models.TextField(
        _("other names"), blank=True, help_text=_("What customers also call it, one on each line.")
    )
    category = models.CharField(_("category"), max_length=255, blank=True)
    keywords = models.TextField(_("keywords"), blank=True)
    description = models.TextField(_("description"), blank=True)
    specifications = models.JSONField(_("specifications"), default=dict, blank=True)
    # By language: {"zh": {"name", "category", "description", "specifications", "options"}}, each
    # optional. "options" maps the variants' option names and values to their translations.
    translations = models.JSONField(_("translations"), default=dict, blank=True)
    currency = models.CharField(_("currency"), max_length=3, validators=[validate_currency])
    url = models.URLField(_("page"), max_length=1000, blank=True)
    image_url = models.CharField(_("image"), max_length=1000, blank=True)
    visible = models.BooleanField(_("visible"), default=True)

    class Meta:
        verbose_name = _("product")
        verbose_name_plural = _("products")

    def __str__(self) -> str:
        return self.name

    def lowest_price_at(self, now: datetime) -> Decimal | None:
        """What a customer pays now: the lowest, where variants differ."""
        prices = [variant.price_at(now) for variant in self.variants.all()]
        return min((price for price in prices if price is not None), default=self.price_at(now))


class Variant(Offer):
    product = models.ForeignKey(Product, models.CASCADE, related_name="variants")
    options = models.JSONField(_("options"), default=dict, blank=True)

    class Meta:
        ordering = ["id"]
        verbose_name = _("variant")
        verbose_name_plural = _("variants")

    def __str__(self) -> str:
        return " / ".join(self.options.values()) or self.sku


class FaqEntry(models.Model):
    """An answer that the shop stands behind: an FAQ entry, or one section of a policy page."""

    questions = models.TextField(
        _("questions"), help_text=_("The ways in which customers ask, one on each line.")
    )
    answer = models.TextField(_("answer"))
    page = models.CharField(_("policy page"), max_length=255, blank=True)
    visible = models.BooleanField(_("visible"), default=True)

    class Meta:
        verbose_name = _("FAQ entry")
        verbose_name_plural = _("FAQ entries")

    def __str__(self) -> str:
        return next(iter(self.phrasings), "")

    @property
    def phrasings(self) -> list[str]:
        return [line.strip() for line in self.questions.splitlines() if line.strip()]
