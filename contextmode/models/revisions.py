from django.db import models


class Revision(models.Model):
    """A token that changes whenever what it names is edited, so every process can tell."""

    name = models.CharField(max_length=50, primary_key=True)
    token = models.UUIDField()

    def __str__(self) -> str:
        return self.name
