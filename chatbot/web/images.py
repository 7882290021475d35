"""A visitor's own images, up and down."""

from uuid import UUID

from django.db.models.functions import Length
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from chatbot.conversations import images
from chatbot.conversations.errors import Cause, RefusedError
from chatbot.conversations.limits import addresses, rates
from chatbot.conversations.models import Image
from chatbot.conversations.privacy.identity import Visitor
from chatbot.web.throttling import throttled
from chatbot.web.visitors import visitor_view


@visitor_view
@require_POST
def upload(request: HttpRequest, visitor: Visitor) -> HttpResponse:
    address = addresses.of_request(request)
    rates.spend(rates.VISITOR_UPLOADS, visitor.key)
    rates.spend(rates.ADDRESS_UPLOADS, address)
    file = request.FILES.get("image")
    if file is None:
        raise RefusedError(Cause.EMPTY, _("No image was sent."))
    if (file.size or 0) > images.MAX_BYTES:
        raise RefusedError(Cause.TOO_LONG, _("An image can be at most 10 MB."))
    return JsonResponse({"id": images.store(file, visitor, address)}, status=201)


@visitor_view
@throttled
@require_safe
def download(request: HttpRequest, visitor: Visitor, image_id: UUID) -> HttpResponse:
    own = Image.objects.filter(pk=image_id, visitor=visitor.key)
    # Charged before it is read, so that a refusal costs nothing.
    kilobytes = sum(own.values_list(Length("jpeg"), flat=True)) // 1000 + 1
    rates.spend(rates.ADDRESS_IMAGE_KILOBYTES, addresses.of_request(request), kilobytes)
    return HttpResponse(bytes(get_object_or_404(own).jpeg), content_type="image/jpeg")
