from chatbot.knowledge.admin import faq, imports, products

__all__ = ["faq", "imports", "products"]
