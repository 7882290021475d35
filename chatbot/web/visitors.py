"""Views that answer to a visitor's token. It is sent in a header, so there is no CSRF to fear."""

from collections.abc import Callable
from functools import wraps
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.views.decorators.csrf import csrf_exempt

from chatbot.conversations.identity import Visitor
from chatbot.conversations.refusals import RefusedError


def visitor_view(view: Callable[..., HttpResponse]) -> Callable[..., HttpResponse]:
    """Passes the visitor to `view`, after the request, and turns a refusal into JSON."""

    @csrf_exempt
    @wraps(view)
    def guarded(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            visitor = Visitor.holding(
                request.headers.get("Authorization", "").removeprefix("Visitor ")
            )
        except RefusedError as refusal:
            return JsonResponse({"detail": refusal.detail}, status=401)
        try:
            return view(request, visitor, **arguments)
        except RefusedError as refusal:
            return JsonResponse({"detail": refusal.detail}, status=refusal.status)

    return guarded
