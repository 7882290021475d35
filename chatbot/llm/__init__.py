"""Talks to an OpenAI-compatible endpoint. Nothing else imports `openai`."""
