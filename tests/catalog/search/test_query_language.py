import pytest
from hypothesis import given
from hypothesis import strategies as st

from catalog.search.query.limits import MAX_LENGTH, MAX_TERMS
from catalog.search.query.parser import parse
from catalog.search.query.syntax import And, Filter, Not, Or, Phrase, Word, walk, wanted_words


def shown(node):
    match node:
        case Word():
            marks = "*" * node.prefix + (f"~{node.edits}" if node.edits else "")
            return "title:" * node.in_title + "+" * node.required + node.text + marks
        case Phrase():
            return (
                "title:" * node.in_title + f"<{' '.join(map(shown, node.words))}>" + f"~{node.slop}" * bool(node.slop)
            )
        case Filter():
            return f"{node.name}={node.value}"
        case Not():
            return "!" + shown(node.child)
        case And() | Or():
            return "(" + (" & " if isinstance(node, And) else " | ").join(map(shown, node.children)) + ")"
    return None


@pytest.mark.parametrize(
    ("query", "tree"),
    [
        ("red quokka", "(red & quokka)"),
        ("blue quokka OR narwhal", "(blue & (quokka | narwhal))"),
        ("red AND blue or green", "(red & blue & or & green)"),
        ("(red blue) OR green", "((red & blue) | green)"),
        ("red -blue NOT green", "(red & !blue & !green)"),
        ('red -(blue OR green) -"big cat"', "(red & !(blue | green) & !<big cat>)"),
        ("“red quokka” „big cat“", "(<red quokka> & <big cat>)"),
        (
            '"red quokka"~5 +the narw* fuzzy~ fuzzier~ cat~2',
            "(<red quokka>~5 & +the & narw* & fuzzy~1 & fuzzier~2 & cat~2)",
        ),
        ('intitle:"big cat" InTitle:red -site:docs', "(title:<big cat> & title:red & !site=docs)"),
        ("before:2020 after:2019/5/7", "(before=2020-01-01 & after=2019-05-07)"),
        ("before:2020-13", "(before & 2020-13)"),
        ("e-mail --force a - b", "(e-mail & --force & a & b)"),
        ('27" monitor 24" screen', '(27" & monitor & 24" & screen)'),
        ('"python 3" guide', "(<python 3> & guide)"),
        ('"red quokka', "(red & quokka)"),
        ("((red) blue", "(red & blue)"),
        ("NOT NULL", "(NOT & NULL)"),
        ("NOT red blue", "(!red & blue)"),
        ("red) (OR)", "(red & OR)"),
        ("OR red NOT", "(OR & red & NOT)"),
        ("title:red site:", "(title:red & site:)"),
        ("Linux请假", "(Linux & 请假)"),
        ("red,blue 1,000", "(red & blue & 1,000)"),
        ('* ~ "" () -', None),
    ],
)
def test_reading(query, tree):
    parsed = parse(query)
    assert (shown(parsed.tree), parsed.notice) == (tree, None)


def test_words_past_the_limit_give_way_to_filters_and_exclusions():
    parsed = parse(" ".join(f"word{number}" for number in range(50)) + " -secret filetype:pdf")
    assert shown(parsed.tree).endswith("word29 & !secret & filetype=pdf)")
    assert parsed.notice == f"Only {MAX_TERMS} terms were used."


RESTRICTIONS = [
    ("site:docs", "site=docs"),
    ("-site:docs", "!site=docs"),
    ("site:docs OR site:wiki", "(site=docs | site=wiki)"),
    ("(site:docs OR site:wiki)", "(site=docs | site=wiki)"),
    ('inurl:"a b" more after:2020', "inurl=a b & after=2020-01-01"),
    ("-secret", "!secret"),
    ("NOT secret", "!secret"),
    ('-"top secret"', "!<top secret>"),
    ("-(secret OR (hush money)) more", "!(secret | (hush & money))"),
    ("NOT (secret OR lang:de)", "!(secret | lang=de)"),
    ("intitle:plan", "title:plan"),
    ("one OR two OR site:docs", "site=docs"),
]


@pytest.mark.parametrize(("typed", "tree"), RESTRICTIONS)
def test_a_filter_or_an_exclusion_holds_wherever_the_limits_fall(typed, tree):
    for length in [200, *range(MAX_LENGTH - len(typed) - 2, MAX_LENGTH + 3), 10_000]:
        parsed = parse(("word " * 2000)[:length] + " " + typed + " word")
        assert shown(parsed.tree).endswith(f"word & {tree})") and parsed.notice, length


@pytest.mark.parametrize("flood", ["x" * 5000, '"' + "a b " * 900 + '"', "-x " * 5000, "(" * 5000, "a OR " * 900 + "a"])
def test_no_flood_crowds_out_a_filter(flood):
    tree = parse(f'{flood} site:docs -"top secret"').tree
    assert Filter("site", "docs") in tree.children


def test_wildcards_and_fuzzy_words_count_as_several_terms():
    letters = parse(" ".join(f"{letter}*" for letter in "abcdefghijklmnopqrstuvwxyz"))
    assert shown(letters.tree) == "(a* & b* & c* & d* & e* & f* & g* & h*)" and "count as several" in letters.notice
    long = parse("x" * 90 + "~2 word~")
    assert shown(long.tree) == f"({'x' * 90} & word~1)" and "count as several" in long.notice
    assert parse("holliday~ anual~ entitlment~ polic* form* site:example.org/human-resources").notice is None


def test_length_and_nesting_are_limited():
    assert "characters" in parse("x" * (MAX_LENGTH + 1)).notice
    deep = parse("(" * 500 + "red" + ")" * 500)
    assert shown(deep.tree) == "red" and "Brackets" in deep.notice


PIECES = ["OR", "AND", "NOT", "(", ")", '"', "-", "+", "*", "~", " ", " ", "site:", "intitle:", "red", "a.b", "请"]


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=200).map("".join))
def test_any_text_gives_a_bounded_tree_of_words_that_were_typed(query):
    parsed = parse(query)
    if parsed.tree:
        assert sum(isinstance(node, Word) for node in walk(parsed.tree, into_exclusions=True)) <= 3 * MAX_TERMS
        for word in wanted_words(parsed.tree):
            assert word.parts and (word.start < 0 or parsed.text.startswith(word.text, word.start))
