"""The page on which a customer chats."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe

from chatbot.conversations import images, texts
from chatbot.shop.models import current_shop
from contextmode.core.language import Language

LOCALES: dict[Language, str] = {"en": "en", "zh": "zh-hans"}


@require_safe
def chat_page(request: HttpRequest) -> HttpResponse:
    shop, language = current_shop(), _language_of(request)
    context = {
        "language": language,
        "shop_name": shop.name_in(language),
        "greeting": shop.greeting_in(language),
        "suggestions": shop.suggestions_in(language),
        "max_characters": texts.MAX_CHARACTERS,
        "max_image_bytes": images.MAX_BYTES,
    }
    with translation.override(LOCALES[language]):
        response = render(request, "chat/page.html", context)
    response["Content-Language"] = LOCALES[language]
    return response


def _language_of(request: HttpRequest) -> Language:
    """The language that `?lang=` names, or else the browser's."""
    for code in (request.GET.get("lang", ""), translation.get_language()):
        for language in LOCALES:
            if code.lower().startswith(language):
                return language
    return "en"
