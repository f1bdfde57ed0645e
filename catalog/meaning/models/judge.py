"""A model that reads a question together with a text, and says whether the text answers it."""

import numpy as np

from catalog.meaning.models import files
from catalog.meaning.models.encoder import PairReader
from catalog.meaning.models.files import Choice, ModelError
from catalog.meaning.models.samples import ANSWERED


class Judge:
    """Raises ModelError."""

    def __init__(self, choice: Choice, encoder: Choice) -> None:
        self.is_english = choice.name == "english judge"
        # These two have one vocabulary, which takes 280 MB.
        is_shared = (encoder.name, choice.name) == ("multilingual", "multilingual judge")
        with files.reading(choice) as weights:
            self._reader = PairReader(weights, (encoder if is_shared else choice).folder)
            scores = np.array([[self.score(asked, text) for _, text in ANSWERED[:2]] for asked, _ in ANSWERED[:2]])
        if not scores.diagonal().min() > np.fliplr(scores).diagonal().max():
            raise ModelError(f"The model in {choice.folder} tells no answer from another. It is damaged, or unsuited.")

    def score(self, question: str, text: str) -> float:
        """The logarithm of the odds that it does."""
        return self._reader.score(question.strip(), text.strip())
