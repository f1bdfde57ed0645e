import pytest

from tests.support.searching import Library, page

pytestmark = pytest.mark.slow

TEXTS = {
    "en": [
        "Take the bus", "Two buses wait", "One child", "Many children", "A mouse", "Three mice", "A new gate",
        "The latest news", "Visit the hospital", "Warm hospitality", "Wild animals", "An animation", "Import rules",
        "An important note", "Please configure it", "Please configured it", "Please configuration it",
        "Our daycare", "Day care fees", "Care for a day", "Please log in", "Your login", "A notable year",
        "We are not able", "Bags of 5kg", "Sacks of 5 kg", "Less CO₂ output", "The CO2 meter", "Holds 9 m³",
        "Gate 01632 960 123", "Cafe (202) 555-0147", "Desk +44 20 7946 0958", "Shop 01134960777", "Pi is 3.14159",
        "Valve VX.0420-75", "Pump AB 1234 CD", "As Darwin² wrote", "At SW1A 1AA",
    ],
    "de": [
        "Den Urlaubsantrag holen", "Urlaub nehmen", "Viele Anträge", "Der Schulbus", "Die Zeitung", "Die Arbeitszeit",
        "Ein Quokkagehege", "Das Quokka", "Er ging heim", "Die Hauptstraße", "Der Sperrmüll",
    ],
    "nl": ["De fietsenstalling", "Alle steden"], "sv": ["Ett bibliotekskort"],
    "da": ["En børnehave"], "nb": ["En sykkelvei"], "fi": ["Uusi kirjastokortti"],
    "fr": ["Près de l'hôpital"],
    "pl": ["Godziny biblioteki", "W bibliotece", "Nowe książki", "Karma dla psa", "Zdjęcia kuoków", "Dla ludzi"],
    "uk": ["У бібліотеці", "Нова бібліотека", "Для комп’ютера", "Багато шкіл"],
    "he": ["סֵפֶר חָדָשׁ", "שעות הספרייה", "שקט בספרייה", "ספריות העיר"],
    "ar": ["ميزانية ٢٠٢٤", "المدارس هنا"],
    "fa": ["\u06a9تابخانه ۱۴۰۳", "\u0643تابخانه جدید"],
    "ko": ["도서관 이용", "도서관에서 행사", "책 읽기", "마차 여행", "PDF 파일"],
    "th": ["ห้องสมุดเปิดทุกวัน ปี ๒๕๖๗", "เวลาทำการของห้องสมุดประชาชน"],
}  # fmt: skip
PAGES = [(language, text) for language, texts in TEXTS.items() for text in texts]


@pytest.fixture(scope="module")
def library(module_engine):
    """Two sites, so that each has few enough languages for all to count."""
    pages = [page(f"x{number}x", text, language=language) for number, (language, text) in enumerate(PAGES)]
    latin = sum(language in ("en", "de", "nl", "sv", "da", "nb", "fi") for language, _ in PAGES)
    return Library(module_engine, first=pages[:latin]), Library(module_engine, second=pages[latin:])


def texts(library, query):
    return [PAGES[int(name.strip("x"))][1] for each in library for name in each.ranked(query)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("buses -schule", ["Two buses wait", "Take the bus"]),
        ("bus -schule", ["Take the bus", "Two buses wait"]),
        ("child", ["One child", "Many children"]),
        ("mice", ["Three mice", "A mouse"]),
        ("configure", ["Please configure it", "Please configured it", "Please configuration it"]),
        ("hôpitaux", ["Près de l'hôpital"]),
        ("bibliotece", ["W bibliotece", "Godziny biblioteki"]),
        ("książka", ["Nowe książki"]),
        ("pies karma", ["Karma dla psa"]),
        ("бібліотека", ["Нова бібліотека", "У бібліотеці"]),
    ],
)
def test_the_typed_form_comes_before_another_and_that_before_a_shared_stem(library, query, expected):
    assert texts(library, query) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("news", "The latest news"), ("new", "A new gate"), ("hospitals", "Visit the hospital"),
        ("hospitality", "Warm hospitality"), ("animal", "Wild animals"), ("animation", "An animation"),
        ("import", "Import rules"), ("gate -news -01632", "A new gate"),
    ],
)  # fmt: skip
def test_a_stem_joins_no_strangers(library, query, expected):
    assert texts(library, query) == [expected]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("daycare", {"Our daycare", "Day care fees"}),
        ("day care", {"Our daycare", "Day care fees", "Care for a day"}),
        ('"day care"', {"Day care fees"}),
        ("login", {"Please log in", "Your login"}),
        ("log in", {"Please log in", "Your login"}),
        ("notable", {"A notable year"}),
        ("5kg", {"Bags of 5kg", "Sacks of 5 kg"}),
        ("5 kg", {"Bags of 5kg", "Sacks of 5 kg"}),
        ("co2", {"Less CO₂ output", "The CO2 meter"}),
        ("CO₂", {"Less CO₂ output", "The CO2 meter"}),
        ("m3", {"Holds 9 m³"}),
        ("darwin", {"As Darwin² wrote"}),
        ("01632960123", {"Gate 01632 960 123"}),
        ("gate 0163 296 0123", {"Gate 01632 960 123"}),
        ("960123", {"Gate 01632 960 123"}),
        ("202.555.0147", {"Cafe (202) 555-0147"}),
        ("020 79460958", {"Desk +44 20 7946 0958"}),
        ("(0113) 496-0777", {"Shop 01134960777"}),
        ("+44 1632 960123", {"Gate 01632 960 123"}),
        ("00441632960123", {"Gate 01632 960 123"}),
        ("+1 202 555 0147", {"Cafe (202) 555-0147"}),
        ("sw1a1aa", {"At SW1A 1AA"}),
        ("stad", {"Alle steden"}),
        ("człowiek", {"Dla ludzi"}),
        ("школа", {"Багато шкіл"}),
        ("مدرسة", {"المدارس هنا"}),
        ("314159", set()),
        ("vx042075", {"Valve VX.0420-75"}),
        ("vx 042 075", {"Valve VX.0420-75"}),
        ("ab1234cd", {"Pump AB 1234 CD"}),
        ("2024", {"ميزانية ٢٠٢٤"}),
        ("١٤٠٣", {"\u06a9تابخانه ۱۴۰۳"}),
        ("2567", {TEXTS["th"][0]}),
        ('"\u06a9تابخانه"', set(TEXTS["fa"])),
        ("חדש", {"סֵפֶר חָדָשׁ"}),
        ("ספרייה", set(TEXTS["he"][1:])),
        ("לספרייה", set(TEXTS["he"][1:])),
        ("комп'ютер", {"Для комп’ютера"}),
        ("kuokami", {"Zdjęcia kuoków"}),
        ("ksiazki", {"Nowe książki"}),
        ("ksiazka", {"Nowe książki"}),
        ("도서관에서는", {"도서관 이용", "도서관에서 행사"}),
        ("책을", {"책 읽기"}),
        ("마을", set()),
        ("PDF를", {"PDF 파일"}),
        ("ห้องสมุดประชาชนเวลาใด", {TEXTS["th"][1]}),
    ],
)
def test_spellings_find_each_other(library, query, expected):
    assert set(texts(library, query)) == expected


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Urlaub", ["Urlaub nehmen", "Den Urlaubsantrag holen"]),
        ("Antrag", ["Viele Anträge", "Den Urlaubsantrag holen"]),
        ("Antraege", ["Viele Anträge", "Den Urlaubsantrag holen"]),
        ("Schule", ["Der Schulbus"]),
        ("Zeit", ["Die Arbeitszeit"]),
        ("Gehege", ["Ein Quokkagehege"]),
        ("Strasse", ["Die Hauptstraße"]),
        ("Muell", ["Der Sperrmüll"]),
        ("laub", []),
        ("fiets", ["De fietsenstalling"]),
        ("kort", ["Ett bibliotekskort"]),
        ("have", ["En børnehave"]),
        ("sykkel", ["En sykkelvei"]),
        ("kirjasto", ["Uusi kirjastokortti"]),
    ],
)
def test_a_part_finds_its_compounds_after_the_word_itself(library, query, expected):
    assert texts(library, query) == expected


def test_a_compound_that_no_page_has_falls_back_to_its_halves(library):
    results = library[0].search("Urlaubsvertretung")
    assert (results.mode, [hit.snippet for hit in results.hits][:1]) == ("any", ["<mark>Urlaub</mark> nehmen"])


@pytest.mark.parametrize(
    ("query", "marked"),
    [
        ("three mouse", ["Three", "mice"]), ("daycare fees", ["Day care", "fees"]), ("Gehege", ["Quokkagehege"]),
        ("01632960123", ["01632 960 123"]), ("less co2", ["Less", "CO₂"]),
    ],
)  # fmt: skip
def test_what_stood_for_the_word_is_marked(library, query, marked):
    assert library[0].marked(query) == marked


def test_a_word_on_a_long_page_comes_before_its_halves_on_a_short_one(module_engine):
    pages = [page("whole", "See acldefault. " + "More words follow. " * 20), page("halves", "The acl default")]
    assert Library(module_engine, third=pages).ranked("acldefault") == ["whole", "halves"]


def test_another_form_is_no_misspelling(library):
    results = library[1].search("biblioteka")
    assert (results.mode, results.total, results.suggestion) == ("all", 2, None)
