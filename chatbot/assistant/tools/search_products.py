from decimal import Decimal

from pydantic import Field

from chatbot.assistant import products
from chatbot.assistant.tools.tool import Arguments, Tool, ToolError, ToolInput
from chatbot.knowledge import retrieval
from chatbot.knowledge.listings import PriceRange
from chatbot.knowledge.retrieval import SortOrder

RESULTS = 10
DESCRIPTION_CHARACTERS = 160


class ProductArguments(Arguments):
    query: str = ""
    category: str = ""
    min_price: float | None = Field(None, ge=0, lt=1e12)
    max_price: float | None = Field(None, ge=0, lt=1e12)
    sort: SortOrder = SortOrder.BEST


def run(call: ToolInput) -> str:
    given, language = call.arguments, call.briefing.prompt.language
    # Some models fill in every argument, with 0 for "no limit".
    low, high = (Decimal(str(end)) if end else None for end in (given.min_price, given.max_price))
    if low and high and low > high:
        raise ToolError("min_price is above max_price.")
    found = retrieval.search_products(
        given.query,
        language,
        limit=RESULTS,
        category=given.category,
        prices=PriceRange(low, high),
        order=given.sort,
        vector=call.vector,
    )
    if not found:
        return "Nothing found. Try other words, in the catalogue's language, or fewer filters."
    call.effects.products += found
    query = retrieval.query_of((given.query, 1))
    about = (products.best_passages(each, query, DESCRIPTION_CHARACTERS) for each in found)
    return "\n".join(map(products.full_line, found, [language] * len(found), about))


TOOL = Tool("search_products", "Search the catalogue, by a few keywords.", ProductArguments, run)
