"""Text -> syntax tree -> engine query -> results."""

from catalog.search.searching import fields_of, search
from catalog.search.vocabulary.lexicon import keywords
from catalog.search.vocabulary.suggestions import suggest
from catalog.search.whole_page import page_text

__all__ = ["fields_of", "keywords", "page_text", "search", "suggest"]
