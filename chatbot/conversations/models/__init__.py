from chatbot.conversations.models.calls import ModelCall
from chatbot.conversations.models.conversations import Conversation
from chatbot.conversations.models.images import Image
from chatbot.conversations.models.replies import Reply

__all__ = ["Conversation", "Image", "ModelCall", "Reply"]
