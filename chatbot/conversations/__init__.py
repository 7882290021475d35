"""Conversations: the turn pipeline that the socket and the API share, and what surrounds it."""
