from django.db import models

from chatbot.conversations.models.conversations import Conversation


class Tally(models.Model):
    """The summed figures of the chats begun on one day under one profile. It names nobody."""

    day = models.DateField()
    profile = models.CharField(max_length=50)
    figures = models.JSONField(default=dict)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["day", "profile"], name="one_tally_a_day")]

    def __str__(self) -> str:
        return f"{self.day} {self.profile}"


class Share(models.Model):
    """One conversation's contribution to a `Tally`, subtracted when it is counted again."""

    conversation = models.OneToOneField(
        Conversation, models.CASCADE, primary_key=True, related_name="share"
    )
    day = models.DateField()
    profile = models.CharField(max_length=50)
    figures = models.JSONField()

    def __str__(self) -> str:
        return str(self.pk)[:8]
