"""Reads the admin's pages as a person and a browser do."""

from html import unescape

from django.urls import reverse
from django.utils.html import strip_tags


def url(name, *arguments):
    return reverse(f"admin:contextmode_{name}", args=arguments)


def words(response):
    assert response.status_code == 200
    return " ".join(unescape(strip_tags(response.text)).split())


def errors(response):
    assert response.status_code == 200, "The form was accepted."
    return response.context["adminform"].form.errors


def filled_in(client, address):
    """What a browser would post from the form at `address` if nothing were touched."""
    form = client.get(address).context["adminform"].form
    values = {field.name: field.value() for field in form}
    return {
        name: value.replace("\n", "\r\n") if isinstance(value, str) else value
        for name, value in values.items()
        if value is not None and value is not False
    }


def edit(client, row, **changes):
    address = url(f"{row._meta.model_name}_change", row.pk)
    return client.post(address, filled_in(client, address) | changes)
