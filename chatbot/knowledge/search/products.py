"""Ranks products for weighted search terms, by Tantivy's BM25."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise

import tantivy

from chatbot.knowledge.search.spelling import Spelling
from contextmode.core.text.words import is_han, search_terms, stem, words

# A word counts this many times in a name, and in a category or keyword.
NAME, KIND = 3, 2
# One Chinese character says less than a pair.
CHARACTER = 0.5
# Of a product's description and specifications.
MAX_TEXT = 1500
MAX_TERMS = 80
# Letters before the last word of a compound, which has more than this itself.
MIN_PART = 4

Query = Mapping[str, float]


@dataclass(frozen=True)
class ProductDocument:
    id: int
    names: Sequence[str]
    # Its categories and keywords.
    kinds: Sequence[str]
    text: str


class ProductIndex:
    def __init__(self, documents: Iterable[ProductDocument]) -> None:
        builder = tantivy.SchemaBuilder()
        builder.add_integer_field("id", stored=True)
        builder.add_text_field("terms", tokenizer_name="whitespace", index_option="freq")
        self._schema = builder.build()
        index = tantivy.Index(self._schema)
        index.config_reader("Manual")
        writer = index.writer(heap_size=15_000_000, num_threads=1)
        vocabulary: set[str] = set()
        for document in documents:
            stored = tantivy.Document(terms=" ".join(_terms(document)))
            stored.add_integer("id", document.id)
            writer.add_document(stored)
            vocabulary.update(words(" ".join([*document.names, *document.kinds])))
        writer.commit()
        writer.wait_merging_threads()
        index.reload()
        self._searcher = index.searcher()
        self._spelling = Spelling(vocabulary)

    def query(self, *weighted_texts: tuple[str, float]) -> Query:
        """The texts' terms with their weights. Typos are corrected to the shop's own words."""
        weights: dict[str, float] = {}
        for text, weight in weighted_texts:
            typed = {stem(word): word for word in words(text)}
            for term in list(dict.fromkeys(search_terms(text)))[:MAX_TERMS]:
                known = self._respelt(term, typed.get(term, term))
                share = CHARACTER if len(term) == 1 else 1
                weights[known] = weights.get(known, 0) + weight * share
        return weights

    def _respelt(self, term: str, typed: str) -> str:
        if is_han(term) or self.frequency(term):
            return term
        corrected = stem(self._spelling.correct(typed))
        # A compound that the shop lacks is a kind of its last word: a lawnmower is a mower.
        heads = (stem(typed[at:]) for at in range(MIN_PART, len(typed) - MIN_PART))
        return next((each for each in (corrected, *heads) if self.frequency(each)), corrected)

    def search(self, query: Query, limit: int) -> dict[int, float]:
        """Scores by id, the best first."""
        term_query, boost = tantivy.Query.term_query, tantivy.Query.boost_query
        clauses = [
            (tantivy.Occur.Should, boost(term_query(self._schema, "terms", term, "freq"), weight))
            for term, weight in query.items()
        ]
        hits = self._searcher.search(tantivy.Query.boolean_query(clauses), limit, count=False).hits
        return {self._searcher.doc(address)["id"][0]: score for score, address in hits}

    def frequency(self, term: str) -> int:
        """How many products have the term."""
        return self._searcher.doc_freq("terms", term)

    def rarity(self, term: str) -> float:
        return math.log(1 + (self._searcher.num_docs + 1) / (self.frequency(term) + 1))


def _terms(document: ProductDocument) -> list[str]:
    names, kinds = (
        list({term for text in texts for term in (*search_terms(text), *_compounds(text))})
        for texts in (document.names, document.kinds)
    )
    return names * NAME + kinds * KIND + list(set(search_terms(document.text[:MAX_TEXT])))


def _compounds(text: str) -> list[str]:
    """They let "tshirt" find "T-shirt", and "powerbank" a power bank."""
    return [stem(a + b) for a, b in pairwise(words(text)) if (a + b).isascii() and b.isalpha()]
