import pytest

from catalog.language import dictionary


@pytest.mark.parametrize(
    ("word", "language"), [("Teacher", "en"), ("children", "en"), ("häuser", "de"), ("дітей", "uk")]
)
def test_every_form_of_a_word_is_known_in_any_letter_case(word, language):
    assert dictionary.is_word(word, language)


@pytest.mark.parametrize(("word", "language"), [("teahcer", "en"), ("häuser", "en"), ("teacher", "other")])
def test_slips_and_foreign_words_are_not(word, language):
    assert not dictionary.is_word(word, language)
