import pytest

from tests.support.searching import Library, page

TEXTS = [
    "red quokka", "quokka that is red", "blue narwhal", "Built on ASP.NET", "aspnet hosting", "Written in C++",
    "Written in C#", "Written in C", "a fishing net", "The .NET-based runtime", "See annual_leave_form.docx",
    "call obj.getUserName() now", "Your e-mail address", "Her email address", "Consulte su nómina", "Straße ＷＩＤＥ",
    "Don’t ask O'Brien", "Running backups", "IT helpdesk", "Payroll helpdesk", "员工请假申请流程", "申请新的办公设备",
    "コンピューターを使う", "회사에서 일합니다", "version 3.14", "room 314",
    "cafe\u0301 au lait", "ประเทศไทย", "To be or not to be", "new XMLHttpRequest", "Open budget2024.xlsx",
    "Certified to ISO 9001", "A fee of 25,000", "Released v2.5.1", "使用 VPN：上午开会，议题待定。", "下午会议",
]  # fmt: skip
FOREIGN = {
    "de": "Häuser verkaufen", "fr": "les chevaux de l'hôpital", "es": "informaciones útiles", "ru": "новые книги",
    "cs": "velkými městy", "el": "Οι ΔΡΟΜΟΙ", "tr": "kitapları", "ar": "الكتاب",
}  # fmt: skip


@pytest.fixture(scope="module")
def library(module_engine):
    return Library(
        module_engine,
        texts=[page(f"{number}x.html", text) for number, text in enumerate(TEXTS)],
        world=[page(code + "x", text, language=code) for code, text in FOREIGN.items()]
        + [
            page("guess", "Die Kinder sind mit dem Hund auf der Wiese und spielen"),
            page("english", "dime verkaufen", language="en"),
        ],
        files=[
            page("https://files.example.org:8443/hr/Pay%20Scales.pdf", "tapir", kind="pdf", date="2019-06-01"),
            page("https://other.test/news/t.html", "tapir", title="Whales at sea", language="fr", date="2021-01-01"),
            page(
                "sources", "lemur", description="okapi", keywords="serval", link_texts=["dingo"], template_text=["ibex"]
            ),
            page("long?q=" + "x" * 40_000, "y" * 50_000 + " wombat"),
        ],
    )


def texts(library, query, **options):
    return [TEXTS[int(name.removesuffix("x.html"))] for name in library.ranked(query, **options)]


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("RED quokka", ["red quokka", "quokka that is red"]),
        ('"red quokka"', ["red quokka"]),
        ('"quokka red"~1', []),
        ('"quokka red"~2', ["red quokka", "quokka that is red"]),
        ('quokka -"red quokka"', ["quokka that is red"]),
        ("blue (quokka OR narwhal)", ["blue narwhal"]),
        ("narw*", ["blue narwhal"]),
        ("NÓM*", ["Consulte su nómina"]),
        ("narwahl~", ["blue narwhal"]),
        ("aspnet", ["Built on ASP.NET", "aspnet hosting"]),
        ("asp.net", ["Built on ASP.NET", "aspnet hosting"]),
        ("e-mail", ["Your e-mail address", "Her email address"]),
        ("email", ["Your e-mail address", "Her email address"]),
        ('"e-mail address"', ["Your e-mail address", "Her email address"]),
        ('"email address"', ["Your e-mail address", "Her email address"]),
        ("c++", ["Written in C++"]),
        ("C#", ["Written in C#"]),
        ("c", ["Written in C"]),
        (".net", ["Built on ASP.NET", "The .NET-based runtime"]),
        ("leave", ["See annual_leave_form.docx"]),
        ("annual_leave_form", ["See annual_leave_form.docx"]),
        ("getusername", ["call obj.getUserName() now"]),
        ("user name", ["call obj.getUserName() now"]),
        ("userName", ["call obj.getUserName() now"]),
        ("get_user_name", ["call obj.getUserName() now"]),
        ("xml request", ["new XMLHttpRequest"]),
        ("budget 2024", ["Open budget2024.xlsx"]),
        ("iso9001", ["Certified to ISO 9001"]),
        ("25000", ["A fee of 25,000"]),
        ("2.5.1", ["Released v2.5.1"]),
        ("use*", ["call obj.getUserName() now"]),
        ("aspn*", ["Built on ASP.NET", "aspnet hosting"]),
        ("nomina", ["Consulte su nómina"]),
        ("café", ["cafe\u0301 au lait"]),
        ("strasse wide", ["Straße ＷＩＤＥ"]),
        ("ｒｅｄ　ｑｕｏｋｋａ", ["red quokka", "quokka that is red"]),
        ('"dont ask o’brien"', ["Don’t ask O'Brien"]),
        ("brien", ["Don’t ask O'Brien"]),
        ("3.14", ["version 3.14"]),
        ("314", ["room 314"]),
        ("run the backup", ["Running backups"]),
        ('"run backup"', []),
        ("it helpdesk", ["IT helpdesk", "Payroll helpdesk"]),
        ("+it helpdesk", ["IT helpdesk"]),
        ('"it helpdesk"', ["IT helpdesk"]),
        ("to be or not", ["To be or not to be"]),
        ("假申请", ["员工请假申请流程"]),
        ("申", ["员工请假申请流程", "申请新的办公设备"]),
        ("ｺﾝﾋﾟｭｰﾀ", ["コンピューターを使う"]),
        ("会议", ["下午会议"]),
        ("开会，议题", ["使用 VPN：上午开会，议题待定。"]),
        ('"使用 VPN：上午开会，议题待定。"', ["使用 VPN：上午开会，议题待定。"]),
        ('"开会,议题"', ["使用 VPN：上午开会，议题待定。"]),
        ("회사", ["회사에서 일합니다"]),
        ("ไทย", ["ประเทศไทย"]),
    ],
)
def test_words(library, query, expected):
    assert sorted(texts(library, query)) == sorted(expected)


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("Haus", "dex"), ("cheval hopital", "frx"), ("información", "esx"), ("informacion", "esx"), ("книга", "rux"),
        ("město", "csx"), ("δρόμος", "elx"), ("kitap", "trx"), ("كتاب", "arx"), ("Kindern", "guess"),
    ],
)  # fmt: skip
def test_stems_follow_the_language_of_the_page(library, query, name):
    assert library.ranked(query) == [name]


def test_a_word_after_an_elided_article_starts_a_phrase_or_a_prefix(library):
    assert library.ranked('"hôpital"') == library.ranked("hôpi*") == ["frx"]
    assert library.ranked('"hevaux"') == []


@pytest.mark.parametrize(("query", "marked"), [("http", "Http"), ("budget", "budget"), ("iso9001", "ISO 9001")])
def test_the_part_of_a_name_that_matched_is_marked(library, query, marked):
    assert library.marked(query) == [marked]


def test_a_stop_word_is_one_only_on_pages_in_its_language(library):
    assert library.found("die verkaufen") == {"dex"}


def test_a_site_chooses_its_stop_words_and_go_words(library):
    assert texts(library, "it helpdesk", settings={"go_words": ["IT"]}) == ["IT helpdesk"]
    assert texts(library, "run the backup", settings={"stop_words": []}) == []
    assert texts(library, "please backup", settings={"stop_words": ["Please"]}) == ["Running backups"]


def test_synonyms_work_both_ways_for_several_words_and_in_any_form(library):
    settings = {"synonyms": [["holiday", "annual leave"], ["sea unicorn", "narwhal"]]}
    assert texts(library, "holidays form", settings=settings) == ["See annual_leave_form.docx"]
    assert texts(library, "blue sea unicorns", settings=settings) == ["blue narwhal"]
    assert library.marked("holiday", settings=settings) == ["annual_leave"]
    assert library.found("unicorn", settings=settings) == set()


def test_settings_hold_for_their_own_site_only(library):
    synonyms = {"synonyms": [["beast", "narwhal", "lemur"]]}
    assert library.found("beast", by_site={"files": synonyms}) == {"sources"}
    assert library.found("beast", settings=synonyms) == {"sources", "2x.html"}


@pytest.mark.parametrize(
    ("query", "ending"),
    [
        ("filetype:PDF", ".pdf"), ("-filetype:pdf", ".html"),
        ("site:example.org", ".pdf"), ("site:other.test", ".html"),
        ("site:https://files.example.org:8443/hr/", ".pdf"),
        ("site:files lang:fr-CA", ".html"), ("inurl:news", ".html"),
        ('inurl:"pay scales"', ".pdf"), ("intitle:whale", ".html"), ('intitle:"at sea"', ".html"),
        ("before:2021", ".pdf"), ("after:2021", ".html"), ("scales", ".pdf"),
    ],
)  # fmt: skip
def test_filters(library, query, ending):
    (url,) = library.ranked(f"tapir {query}")
    assert url.endswith(ending)


@pytest.mark.parametrize("query", ["site:ample.org", "site:other.test/hr", "inurl:*", "inurl:n?ws", "intitle:tapir"])
def test_filters_take_their_values_literally(library, query):
    assert library.ranked(f"tapir {query}") == []


@pytest.mark.parametrize("word", ["lemur", "okapi", "serval", "dingo", "ibex", "sources"])
def test_every_source_of_words(library, word):
    assert library.ranked(word) == ["sources"]


def test_huge_words_and_very_long_urls(library):
    assert library.ranked("wombat") == library.ranked("y" * 1500) == ["long?q=" + "x" * 40_000]
