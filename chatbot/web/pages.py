"""The page on which a customer chats: by itself, or in the widget's frame."""

from functools import partial
from typing import cast

from csp.constants import SELF
from csp.decorators import csp_replace, csp_update
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.clickjacking import xframe_options_exempt
from django.views.decorators.http import require_safe

from chatbot.conversations import corrections, images
from chatbot.conversations.limits import text
from chatbot.languages import LOCALES
from chatbot.shop.models import current_shop
from chatbot.store.basket import MAX_QUANTITY
from chatbot.web.throttling import throttled
from contextmode.core.languages import Language

# For the pictures on product cards, which the catalogue names. No reply's text can hold an image.
with_product_pictures = csp_update({"img-src": ["blob:", "https:"]})


@throttled
@require_safe
@with_product_pictures
def chat_page(request: HttpRequest) -> HttpResponse:
    return _page(request, embedded=False)


@throttled
@require_safe
@with_product_pictures
@xframe_options_exempt
def embedded_page(request: HttpRequest) -> HttpResponse:
    framed = csp_replace({"frame-ancestors": [SELF, *current_shop().allowed_sites]})
    return cast(HttpResponse, framed(partial(_page, embedded=True))(request))


def language_of(request: HttpRequest) -> Language:
    """The language that `?lang=` names, else the shop's, else the browser's."""
    for code in (request.GET.get("lang", ""), current_shop().language, translation.get_language()):
        for language in LOCALES:
            if code.lower().startswith(language):
                return language
    return "en"


def _page(request: HttpRequest, *, embedded: bool) -> HttpResponse:
    shop, language = current_shop(), language_of(request)
    context = {
        "embedded": embedded,
        "language": language,
        "shop_name": shop.name_in(language),
        "greeting": shop.greeting_in(language),
        "suggestions": shop.suggestions_in(language),
        "max_characters": text.MAX_CHARACTERS,
        "max_value": corrections.MAX_VALUE,
        "max_quantity": MAX_QUANTITY,
        "max_image_bytes": images.MAX_BYTES,
    }
    with translation.override(LOCALES[language]):
        response = render(request, "chat/page.html", context)
    response["Content-Language"] = LOCALES[language]
    return response
