from hypothesis import given
from hypothesis import strategies as st

from catalog.meaning.cutting import SIZE, passages, sentences

PIECES = ["Word ", "ends. ", "Why? ", "\n", "中文", "。", "ไทย", " ", "J. R. ", "x" * 700, "e.g. this "]
texts = st.lists(st.sampled_from(PIECES), max_size=60).map("".join)


def test_a_passage_stays_in_its_section_and_is_read_with_title_and_heading():
    lines = ["Fees", "All prices include tax.", "Adults", "Ten pounds.", "Children", "Free."]
    page = {
        "title": "Fees",
        "text": "\n".join(lines),
        "places": [[0, "", "Fees"], [2, "a", "Adults"], [4, "c", "Children"]],
    }
    assert [each.text for each in passages(page, whole=True)] == [
        "Fees",
        "Fees\nAll prices include tax.",
        "Fees: Adults\nTen pounds.",
        "Fees: Children\nFree.",
    ]


def test_initials_and_abbreviations_end_no_sentence():
    text = "J. R. Hartley wrote it, e.g. Dr. No in fig. 2. Who read it? 我读了。好。"
    found = [text[start:end] for start, end in sentences(text, 0, len(text))]
    assert found == ["J. R. Hartley wrote it, e.g. Dr. No in fig. 2.", "Who read it?", "我读了。", "好。"]


@given(texts)
def test_passages_hold_all_the_text_once_and_none_is_long(text):
    found = passages({"title": "Title", "text": text}, whole=True)[1:]
    assert "".join("".join(text[each.start : each.end] for each in found).split()) == "".join(text.split())
    assert all(each.end - each.start <= 2 * SIZE for each in found)
