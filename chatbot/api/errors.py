"""Gives every error of the API the same form: `{"detail": …}`."""

import logging
from collections.abc import Callable
from functools import wraps
from typing import Any

from asgiref.sync import iscoroutinefunction, sync_to_async
from django.http import HttpRequest, JsonResponse
from django.utils.translation import gettext as _
from django.views.decorators.csrf import csrf_exempt

from chatbot.api.schemas import Problem
from chatbot.conversations.analytics import metrics
from chatbot.conversations.errors import RefusedError
from chatbot.conversations.runtime import storage

logger = logging.getLogger(__name__)

PROBLEMS: dict[Any, Any] = {frozenset({400, 401, 404, 409, 413, 422, 429, 503}): Problem}


def refused(request: HttpRequest, refusal: RefusedError) -> JsonResponse:
    metrics.REFUSALS.labels(refusal.cause).inc()
    return JsonResponse({"detail": refusal.detail, "code": refusal.cause}, status=refusal.status)


def no_conversation(request: HttpRequest, error: Exception) -> JsonResponse:
    return JsonResponse({"detail": _("There is no such conversation.")}, status=404)


def too_large(request: HttpRequest, error: Exception) -> JsonResponse:
    return JsonResponse({"detail": _("The request is over 32 MB.")}, status=413)


def no_database(request: HttpRequest, error: Exception) -> JsonResponse:
    logger.warning("A request found storage unavailable: %s", error)
    detail = storage.problem(error)
    return JsonResponse({"detail": detail}, status=503, headers={"Retry-After": "2"})


def with_json_405(view: Callable[..., Any]) -> Callable[..., Any]:
    """django-ninja answers a wrong method in plain text, before any handler of ours is asked."""
    run = view if iscoroutinefunction(view) else sync_to_async(view)

    @wraps(view)
    async def answer(request: HttpRequest, **arguments: Any) -> Any:
        response = await run(request, **arguments)
        if response.status_code != 405:
            return response
        detail = _("This route does not take that method.")
        return JsonResponse({"detail": detail}, status=405, headers={"Allow": response["Allow"]})

    return answer


@csrf_exempt
def no_route(request: HttpRequest) -> JsonResponse:
    return JsonResponse({"detail": _("There is no such route or conversation.")}, status=404)
