"""A self-hosted pre-sales chatbot for online shops."""
