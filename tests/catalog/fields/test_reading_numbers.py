import pytest
from babel.numbers import format_currency, format_decimal
from hypothesis import given
from hypothesis import strategies as st

from catalog.fields.numbers import MAX_NUMBER, read_amount, read_whole, written

LOCALES = "en_US en_GB en_IN de_DE de_CH de_AT fr_FR es_ES it_IT nl_NL pt_BR pl_PL sv_SE ru_RU tr_TR ja_JP he_IL ar_EG"


@pytest.mark.parametrize(
    ("text", "locale", "number", "currency"),
    [
        ("£1,200.00", "", 1200, "£"),
        ("1.299,00 €", "en", 1299, "€"),
        ("1\u202f299,50\u00a0€", "fr", 1299.5, "€"),
        ("CHF 1’250.–", "de-CH", 1250, "CHF"),
        ("Fr.12.50", "de-CH", 12.5, "Fr."),
        ("12,- €", "de", 12, "€"),
        ("12€50", "fr", 12.5, "€"),
        ("€ 1.299⁹⁵", "en", 1299.95, "€"),
        ("₹1,23,456.50", "en", 123456.5, "₹"),
        ("Rs. 2.5 lakh", "en", 250000, "Rs."),
        ("R$ 49,90", "pt-BR", 49.9, "R$"),
        ("$.99", "", 0.99, "$"),
        ("50p", "en", 0.5, "£"),
        ("£45k per year", "en", 45000, "£"),
        ("$1.2M", "en", 1200000, "$"),
        ("1,2 Mio. €", "de", 1200000, "€"),
        ("1万2000円", "ja", 12000, "円"),
        ("￥１，２００", "ja", 1200, "¥"),
        ("١٢٣٫٥", "ar", 123.5, ""),
        ("1.299 €", "de", 1299, "€"),
        ("1,799 €", "de", 1.799, "€"),
        ("€1.200", "en", 1200, "€"),
        ("KWD 1.200", "en", 1.2, "KWD"),
        ("1.200 kg", "en", 1.2, ""),
        ("1.200 kg", "de", 1200, ""),
        ("0,125", "en", 0.125, ""),
        ("5 m", "en", 5, ""),
        ("85 m²", "en", 85, ""),
        ("1½ cups", "en", 1.5, ""),
        ("4.5/5", "en", 4.5, ""),
        ("−3,5 °C", "de", -3.5, ""),
        ("Balance: -£20", "en", -20, "£"),
        ("Feeder - £20", "en", 20, "£"),
        ("Model X-200", "en", 200, ""),
        ("2 for £5", "en", 5, "£"),
        ("Save 10% £45", "en", 45, "£"),
        ("Was £20, now £15", "en", 15, "£"),
        ("UVP 30,00 € 24,99 €", "de", 24.99, "€"),
        ("From £10 – £20", "en", 10, "£"),
        ("10–20 €", "de", 10, "€"),
        ("SKU 123 costs 9.50 EUR.", "en", 9.5, "EUR"),
        ("Until 01.02.2024: 30 €", "de", 30, "€"),
        ("Free", "en", 0, ""),
    ],
)
def test_numbers_and_prices_as_people_write_them(text, locale, number, currency):
    assert read_amount(text, locale) == (number, currency)


@pytest.mark.parametrize("text", ["", "On request", "Free delivery", "1.2.3", "9" * 16, "1,23.4,5"])
def test_what_is_no_number_gives_none(text):
    assert read_amount(text, "en") is None


@given(st.integers(0, 10**11), st.sampled_from(LOCALES.split()), st.sampled_from(["EUR", "USD", "GBP", "CHF"]))
def test_any_price_is_read_back_whatever_language_the_page_claims(cents, locale, currency):
    text = format_currency(cents / 100, currency, locale=locale)
    assert read_amount(text, locale).number == read_amount(text, "").number == cents / 100


@given(st.integers(-(10**10), 10**10), st.sampled_from(LOCALES.split()))
def test_any_number_is_read_back_in_its_own_language(thousandths, locale):
    assert read_amount(format_decimal(thousandths / 1000, locale=locale), locale).number == thousandths / 1000


@given(st.text("0123456789.,' -€£$pk万½⁹٣ZAR", max_size=20), st.sampled_from(["", "de", "../x", "zz-ZZ"]))
def test_no_text_is_an_error(text, locale):
    amount = read_amount(text, locale)
    assert amount is None or (abs(amount.number) < MAX_NUMBER and float(written(amount.number)) == amount.number)


def test_a_whole_text_has_nothing_but_its_number():
    texts = ("£1,200", "9,50€", "-3", "3rd", "about 3")
    assert list(map(read_whole, texts)) == [1200, 9.5, -3, None, None]
