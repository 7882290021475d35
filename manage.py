#!/usr/bin/env python
from chatbot.config.cli import main

if __name__ == "__main__":
    main()
