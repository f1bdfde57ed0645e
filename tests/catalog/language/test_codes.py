import random

import pytest

from catalog.language.codes import MAX_CODES, closed_up, codes_in


def test_a_number_closes_up_to_the_same_code_however_it_is_grouped():
    chance = random.Random(1)
    for _ in range(300):
        digits = "".join(chance.choices("0123456789", k=chance.randint(6, 20)))
        cuts = sorted(chance.sample(range(1, len(digits)), chance.randint(1, 4)))
        groups = [digits[start:end] for start, end in zip([0, *cuts], [*cuts, None], strict=True)]
        written = "".join(group + chance.choice([" ", "-", "/", "\xa0", " - "]) for group in groups)
        assert closed_up(groups) == digits
        assert digits in codes_in(f"Call {written}today"), written


@pytest.mark.parametrize("text", ["3.14159", "10.1.12.3", "1,234,567", "12 34", "1234\n5678"])
def test_measures_and_short_numbers_are_no_codes(text):
    assert codes_in(text) == []


def test_a_page_of_numbers_gives_a_bounded_list():
    assert len(codes_in("\n".join(f"{number} 555 0100" for number in range(1000, 9000)))) == MAX_CODES
    assert codes_in("12 " * 50_000) == []
