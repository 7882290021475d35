import pytest

from chatbot.demo.shop import load_demo
from chatbot.knowledge.listings import Purpose
from chatbot.knowledge.models import CATALOGUE, FAQ, Product
from chatbot.knowledge.retrieval import look_up
from contextmode.core.language import detect_language
from contextmode.services import revisions


@pytest.fixture(autouse=True)
def _new_indexes(db):
    """The process's indexes outlive a test's rows."""
    revisions.advance(CATALOGUE)
    revisions.advance(FAQ)


@pytest.fixture
def demo():
    load_demo()


@pytest.fixture
def stock():
    """Adds products, each given as its name or as its fields."""

    def add(*products):
        for product in products:
            fields = {"name": product} if isinstance(product, str) else product
            Product.objects.create(**{"currency": "USD", "price": 10, **fields})

    return add


class Customer:
    """Carries from one message to the next what a conversation does."""

    def __init__(self):
        self.discussed, self.shown, self.previous = [], [], ""
        self.found = None

    def says(self, *messages, budget=None):
        """The names of the products that the last message is about, without the demo's brand."""
        for text in messages:
            found = self.found = look_up(
                text,
                language=detect_language(text),
                discussed=self.discussed,
                shown=self.shown,
                pending_question=self.previous,
                budget=budget,
            )
            if found.focus and [found.focus] != self.discussed[-1:]:
                self.discussed.append(found.focus)
            if found.purpose not in {Purpose.BACKGROUND, Purpose.DETAIL}:
                self.shown = [product.id for product in found.products]
            self.previous = text
        products = () if found.purpose is Purpose.BACKGROUND else found.products
        return [product.name.removeprefix("Yunlan ") for product in products]


@pytest.fixture
def customer():
    return Customer()
