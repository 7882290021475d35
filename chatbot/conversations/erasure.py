"""Forgets a customer."""

from django.db import transaction

from chatbot.conversations import live
from chatbot.conversations.models import Conversation, Image
from contextmode.services import sessions


def erase_customer(customer: str) -> None:
    """Deletes their conversations with all that was derived from them, whatever is running."""
    if not customer:
        raise ValueError("Conversations without a customer are not one person's.")
    for conversation in Conversation.objects.filter(session__customer=customer):
        with transaction.atomic():
            sessions.erase(conversation.pk)
            Image.objects.filter(visitor=conversation.visitor, message=None).delete()
            live.announce(conversation)
