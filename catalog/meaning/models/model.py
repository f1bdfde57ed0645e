"""A model, on one scale with every other: closeness is counted in standard deviations of that of unrelated texts."""

import numpy as np

from catalog.meaning.models import files
from catalog.meaning.models.encoder import Encoder
from catalog.meaning.models.files import Choice, ModelError
from catalog.meaning.models.samples import ANSWERED, EMPTY

LEAST_SKILL = 2.0  # the closeness of the samples' questions to their answers. Sound models reach twice that


class Model:
    """Raises ModelError."""

    def __init__(self, choice: Choice) -> None:
        self._choice, self.label, self.fingerprint = choice, choice.label, files.fingerprint(choice)
        with files.reading(choice) as weights:
            self._encoder = Encoder(weights, choice.folder)
            questions = np.array([self._encoder.vector(choice.query_prefix + text) for text, _ in ANSWERED])
            answers = np.array([self._encoder.vector(choice.passage_prefix + text) for _, text in ANSWERED])
            empty = np.array([self._encoder.vector(choice.passage_prefix + text) for text in EMPTY])
        # Left in, what all texts share would make any two short ones close, whatever they say.
        self._shared = np.linalg.qr(np.array([np.r_[questions, answers].mean(axis=0), empty.mean(axis=0)]).T)[0]
        closeness = self._own(questions) @ self._own(answers).T
        self._chance = closeness[~np.eye(len(closeness), dtype=bool)].std()
        if not closeness.diagonal().mean() > LEAST_SKILL * self._chance:
            raise ModelError(f"The model in {choice.folder} tells no answer from another. It is damaged, or unsuited.")

    def question(self, text: str) -> np.ndarray:
        """Its product with a passage's vector is their closeness."""
        vector: np.ndarray = self._own(self._encoder.vector(self._choice.query_prefix + text)) / self._chance
        return vector

    def passage(self, text: str) -> np.ndarray:
        return self._own(self._encoder.vector(self._choice.passage_prefix + text))

    def packed(self, text: str) -> bytes:
        """A passage's vector, with a byte for each dimension. Its length is lost."""
        vector = self.passage(text)
        return bytes(np.rint(vector * (127 / np.abs(vector).max())).astype(np.int8).tobytes())

    def _own(self, vectors: np.ndarray) -> np.ndarray:
        own: np.ndarray = vectors - vectors @ self._shared @ self._shared.T
        own /= np.linalg.norm(own, axis=-1, keepdims=True)
        return own
