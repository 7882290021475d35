"""Keeps untrue prices, discounts and claims in a model's reply from reaching the customer."""

from chatbot.assistant.guard.stream import Guard, Stopped

__all__ = ["Guard", "Stopped"]
