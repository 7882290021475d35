"""Closes a guest's chat. The page calls this when the guest signs in and gets a new token."""

from django.http import HttpRequest, HttpResponse
from django.views.decorators.http import require_POST

from chatbot.conversations import lifecycle
from chatbot.conversations.privacy.identity import Visitor
from chatbot.web.throttling import throttled
from chatbot.web.visitors import visitor_view


@visitor_view
@throttled
@require_POST
def leave(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    lifecycle.close_chat(visitor)
    return HttpResponse(status=204)
