"""How the bot is doing, over time and by profile."""
