import random

from catalog.language import dictionary, languages, porter
from catalog.search.corpus import Corpus
from tests.support.searching import Library, page


def test_they_are_those_of_the_engine(engine):
    chance = random.Random(1)
    listed = [word for word in dictionary._turned_round("en")[1] if word.isascii()]
    endings = ["", *languages.listed("en", "suffixes")]
    made_up = (
        "".join([*chance.choices("aeiybcdlnstwz", k=chance.randint(1, 5)), *chance.choices(endings, k=2)])
        for _ in range(4000)
    )
    typed = [*chance.sample(listed, 4000), *made_up]
    corpus = Corpus(engine, Library(engine, main=[page("a", "text")]).generations)
    stems = [token["token"] for token in corpus.analyze({"analyzer": "en", "text": " ".join(typed)})]
    assert [(word, stem) for word, stem in zip(typed, stems, strict=True) if porter.stem(word) != stem] == []
