from django.db import models


class Revision(models.Model):
    """A token that changes whenever what it names is edited, so every process can tell."""

    name = models.CharField(max_length=50, primary_key=True)
    token = models.UUIDField()

    def __str__(self) -> str:
        return self.name


class InstalledDefault(models.Model):
    """A built-in row as it was installed, which tells an operator's edit from an old default."""

    key = models.CharField(max_length=200, primary_key=True)
    values = models.JSONField()

    def __str__(self) -> str:
        return self.key
