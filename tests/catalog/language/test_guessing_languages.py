from string import ascii_lowercase, ascii_uppercase

import pytest

from catalog.language.languages import guess

ALPHABETS = {
    "a bar": " | ".join(ascii_uppercase),
    "small letters": " ".join(ascii_lowercase),
    "headings": "\n".join(f"{name[0]}\n{name}" for name in (f"{letter}town" for letter in "ABCDIKLMOPSUV")),
    "Cyrillic": " ".join("абвгдежзиклмнопрстуфхцчшэюя"),
}


@pytest.mark.parametrize("kind", ALPHABETS)
def test_the_letters_of_an_index_are_no_words_of_a_language(kind):
    assert guess(ALPHABETS[kind]) == ""
    assert guess(f"{ALPHABETS[kind]} Find the name of a service in this list, and ask for it") == "en"


@pytest.mark.parametrize(
    ("text", "language"),
    [("Jdu s bratrem k řece a v lese mluvím o rybách", "cs"), ("Иду с братом к реке и в лесу пою", "ru")],
)
def test_words_of_one_letter_count_in_prose(text, language):
    assert guess(text) == language
