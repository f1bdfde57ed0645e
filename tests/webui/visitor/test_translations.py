import re

import pytest
from babel.messages.extract import extract_from_dir
from babel.messages.pofile import read_po

from webui.visitor.translating import FOLDER, LANGUAGES, SOURCE_LANGUAGE


def forms(text):
    return [text] if isinstance(text, str) else list(text)


@pytest.fixture(scope="module")
def messages():
    methods = [("**.py", "python"), ("templates/*.*", "jinja2")]
    found = extract_from_dir(FOLDER.parent, methods, {"templates/*.*": {"silent": "false"}})
    return {message for _, _, message, _, _ in found}


@pytest.mark.parametrize("language", sorted(set(LANGUAGES) - {SOURCE_LANGUAGE}))
def test_every_message_is_translated_with_its_placeholders(messages, language):
    with (FOLDER / f"{language}.po").open("rb") as source:
        translated = {message.id: message.string for message in read_po(source) if message.id}
    assert set(translated) == messages
    for message, translation in translated.items():
        for form in forms(translation):
            assert form and re.findall(r"%\S\w*", form) == re.findall(r"%\S\w*", forms(message)[0]), message
