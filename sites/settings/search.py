"""The keys of a site that shape searching. None of them needs a new crawl."""

from typing import Annotated

import regex
from pydantic import AfterValidator, Field

from sites.settings.base import OneOrMany, Settings, check_web_url
from sites.settings.shares import Location

MAX_WORDS_LENGTH = 200


def _check_words(text: str) -> str:
    if not regex.search(r"[\p{L}\p{N}]", text):
        raise ValueError(f'"{text}" holds no letter or digit, so no search can match it')
    return text.strip()


def _check_one_word(text: str) -> str:
    if len(text.split()) > 1:
        raise ValueError(f'"{text}" is several words; give each as a string of its own')
    return text


def _check_pinned_url(url: str) -> str:
    return url.strip() if url.strip().startswith("file:") or Location.of(url.strip()) else check_web_url(url)


def _check_url_part(pattern: str) -> str:
    if not pattern.strip():
        raise ValueError("a part of a URL has at least 1 character that is no space")
    if regex.search(r"[\\^|]|\$$|\.[*+]", pattern):
        raise ValueError(f'"{pattern}" looks like a regular expression; give part of a URL, with * for any text')
    return pattern.strip()


Words = Annotated[str, Field(max_length=MAX_WORDS_LENGTH), AfterValidator(_check_words)]
OneWord = Annotated[Words, AfterValidator(_check_one_word)]
PinnedUrls = Annotated[list[Annotated[str, AfterValidator(_check_pinned_url)]], OneOrMany, Field(max_length=20)]
UrlPart = Annotated[str, Field(min_length=1, max_length=200), AfterValidator(_check_url_part)]


class SearchSettings(Settings):
    stop_words: Annotated[list[OneWord], OneOrMany] | None = Field(
        None, description="Words that a page need not hold to match. They replace the lists of all languages."
    )
    go_words: Annotated[list[OneWord], OneOrMany] = Field(
        [], description='Words that always count although they are stop words, such as "it" for an IT department.'
    )
    synonyms: list[Annotated[list[Words], Field(min_length=2)]] = Field(
        [], description='Groups of words or phrases that find each other, such as [["holiday", "annual leave"]].'
    )
    pins: dict[Words, PinnedUrls] = Field(
        {}, description="Queries, each with the URLs of the pages to show first for it."
    )
    boosts: dict[UrlPart, Annotated[float, Field(ge=0.001, le=100)]] = Field(
        {},
        max_length=100,
        description="Parts of URLs (* is any text), each with a factor for the score: above 1 lifts, below 1 buries.",
    )
