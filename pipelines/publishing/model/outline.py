"""What the first steps of learning ask of every page. It spares them unpacking the page once more."""

from typing import Self

import msgspec

from catalog.content import Content
from pipelines.publishing.model.copies.near_duplicates import group_of
from pipelines.publishing.model.kinds.names import Names, labels_of, names_of
from pipelines.publishing.model.template import titles_of


class Outline(msgspec.Struct, array_like=True, gc=False):
    canonical: str
    group: str  # of its near duplicates
    titles: list[int]  # only a web page with text has any
    names: Names
    labels: list[int]

    @classmethod
    def of(cls, content: Content) -> Self:
        return cls(content.canonical, group_of(content), titles_of(content), names_of(content), labels_of(content))
