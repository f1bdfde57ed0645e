"""[ranking]: search by meaning, and its model."""

from typing import Annotated, Self

import regex
from pydantic import AfterValidator, Field, model_validator

from sites.settings.base import LocalPath, Settings


def _check_model(name: str) -> str:
    name = name.strip()
    if name.lower() in ("auto", "english", "multilingual"):
        return name.lower()
    if not regex.fullmatch(r"\w[\w.-]{0,95}/\w[\w.-]{0,95}", name, regex.ASCII):
        raise ValueError(
            'give "auto", "english", "multilingual" or a name on Hugging Face such as "intfloat/e5-small-v2"; '
            "a folder goes in model_folder"
        )
    return name


class RankingSettings(Settings):
    meaning: bool = Field(True, description="Find pages by meaning too, with a small local model.")
    answers: bool = Field(True, description="Above the results of a question, quote the sentences that answer it.")
    model: Annotated[str, AfterValidator(_check_model)] = Field(
        "auto",
        description='`"english"`, `"multilingual"`, or the name of a sentence-transformers model on Hugging Face. '
        '`"auto"` is the English one until a site has pages in other languages.',
    )
    model_folder: LocalPath | None = Field(
        None, description="A folder with a model, in place of `model`. Nothing is downloaded then."
    )
    answer_model_folder: LocalPath | None = Field(
        None, description="A folder with the cross-encoder that picks answers. With `model_folder`, answers need it."
    )
    query_prefix: str = Field("", max_length=300, description='For a model that needs one, such as `"query: "`.')
    passage_prefix: str = Field("", max_length=300, description='Likewise, such as `"passage: "`.')
    whole_pages: bool = Field(
        False, description="Embed every passage of a long page on a large site too, and not a sample of them."
    )
    max_passages: int = Field(
        1_000_000, ge=1, description="For each site. Its least linked pages past this are found by their words alone."
    )

    @model_validator(mode="after")
    def _one_model(self) -> Self:
        if self.model_folder and self.model != "auto":
            raise ValueError("set model or model_folder, not both")
        return self
