"""Gives every error of the API the same form: `{"detail": …}`."""

from typing import Any

from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from chatbot.api.schemas import Problem
from chatbot.conversations.refusals import RefusedError

PROBLEMS: dict[Any, Any] = {frozenset({400, 401, 404, 409, 413, 422, 429}): Problem}


def refused(request: HttpRequest, refusal: RefusedError) -> JsonResponse:
    return JsonResponse({"detail": refusal.detail, "code": refusal.cause}, status=refusal.status)


def no_conversation(request: HttpRequest, error: Exception) -> JsonResponse:
    return JsonResponse({"detail": _("There is no such conversation.")}, status=404)


def too_large(request: HttpRequest, error: Exception) -> JsonResponse:
    return JsonResponse({"detail": _("The request is over 32 MB.")}, status=413)


@csrf_exempt
def no_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": _("There is no such route or conversation.")}, status=404)
