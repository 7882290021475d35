from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from chatbot.knowledge import translations
from chatbot.knowledge.admin.fields import PairsField

_PAIRS_HELP = _("One on each line, such as “Weight: 280 g”. Customers can be told all of these.")
_OPTIONS_HELP = _("One on each line, such as “Colour: red”.")
_TRANSLATED_OPTIONS_HELP = _("The variants' words, one on each line, such as “red: 红色”.")


class OfferForm(forms.ModelForm):
    def clean(self) -> dict[str, Any]:
        super().clean()
        data = self.cleaned_data
        price, sale = data.get("price"), data.get("sale_price")
        if price is not None and sale is not None and sale > price:
            self.add_error("sale_price", _("The sale price is higher than the price."))
        starts, ends = data.get("sale_starts"), data.get("sale_ends")
        if starts and ends and ends <= starts:
            self.add_error("sale_ends", _("The sale ends before it starts."))
        return data


class VariantForm(OfferForm):
    options = PairsField(label=_("Options"), rows=2, help_text=_OPTIONS_HELP)


def _text(label: Any) -> forms.CharField:
    return forms.CharField(label=label, required=False, max_length=255)


def _description() -> forms.CharField:
    return forms.CharField(
        label=_("Description"), required=False, widget=forms.Textarea({"rows": 4})
    )


class ProductForm(OfferForm):
    specifications = PairsField(label=_("Specifications"), help_text=_PAIRS_HELP)

    name_zh, name_en = _text(_("Name")), _text(_("Name"))
    category_zh, category_en = _text(_("Category")), _text(_("Category"))
    description_zh, description_en = _description(), _description()
    specifications_zh = PairsField(label=_("Specifications"), help_text=_PAIRS_HELP)
    specifications_en = PairsField(label=_("Specifications"), help_text=_PAIRS_HELP)
    options_zh = PairsField(label=_("Options"), help_text=_TRANSLATED_OPTIONS_HELP)
    options_en = PairsField(label=_("Options"), help_text=_TRANSLATED_OPTIONS_HELP)

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial = {**self.initial, **translations.flatten(self.instance.translations)}

    def save(self, commit: bool = True) -> Any:
        self.instance.translations = translations.nest(self.cleaned_data)
        return super().save(commit)
