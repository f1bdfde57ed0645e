import itertools
import random

import pytest
from pydantic import ValidationError

from sites.audience import NOBODY, audience_of, both, includes, is_within
from sites.site import Site
from sites.urls.access import Access, stricter


@pytest.mark.parametrize(
    ("part", "url"),
    [
        *(("/hr/", f"https://example.org{path}") for path in ("/hr", "/hr?x=1", "/HR/a", "/%68r/a", "/a/../hr/b")),
        ("/hr/", "https://example.org/hr;jsessionid=1/a"),
        ("/hr/pay", "https://example.org/hr//pay"),
        ("/hr/", "https://example.org/app#/hr"),
        ("/hr/", "file:///srv/share/HR/pay.docx"),
        ("/Human Resources/", "https://example.org/human%20resources/a"),
        ("/Human%20Resources/", "smb://files/Human Resources/a"),
        ("/gehälter/", "file:///srv/geha%CC%88lter/a.pdf"),
        ("https://www.example.org/hr/", "http://example.org:80/hr/a"),
        ("www.example.org/hr/", "https://www.example.org/hr/a"),
        ("https://example.org/hr/", "https://www.example.org/hr/a"),
        ("/board/index.html", "https://example.org/board/"),
        ("title=Pay scales", "https://example.org/w?title=Pay+scales"),
        ("/teams/*/pay", "https://example.org/teams/a/b/pay.html"),
    ],
)
def test_a_rule_holds_for_every_spelling(part, url):
    assert Access({part: ["hr"]}, ["index.html"]).audience(url) == '[["hr"]]'


@pytest.mark.parametrize(
    ("part", "path"), [("/hr/", "/chr/a"), ("/hr/", "/hr.html"), ("/b/index.html", "/b/a"), ("/b*/a", "/a/b")]
)
def test_and_for_no_other_page(part, path):
    assert Access({part: ["hr"]}, ["index.html"]).audience("https://example.org" + path) == ""


@pytest.mark.parametrize(
    ("access", "cause"),
    [
        ({"/hr/": []}, "at least one role"),
        ({"/hr/": ["*"]}, "can only narrow"),
        ({"/hr/": ["hr", " "]}, "a role is empty"),
        ({"^/hr/.*": ["hr"]}, "looks like a regular expression"),
        ({" ": ["hr"]}, "at least 1 character"),
    ],
)
def test_a_rule_that_cannot_mean_what_it_says_is_refused(access, cause):
    with pytest.raises(ValidationError, match=cause):
        Site(start=["https://example.org/"], access=access)


def test_a_rule_is_stricter_if_it_is_new_or_drops_a_role():
    earlier = {"/a/": ["x", "y"], "/b/": ["x"], "/c/": ["x"]}
    assert stricter({"/a/": ["x"], "/b/": ["x", "y"], "/d/": ["x"]}, earlier) == {"/a/": ["x"], "/d/": ["x"]}


def test_audiences_compare_as_the_sets_of_their_visitors_do():
    dice, visitors = random.Random(0), [each for size in range(5) for each in itertools.combinations("abcd", size)]

    def drawn():
        lists = [dice.sample("abcd", dice.randint(1, 3)) for _ in range(dice.randint(0, 3))]
        return audience_of(lists), {each for each in visitors if all(set(each) & set(roles) for roles in lists)}

    for (one, ones), (other, others) in ((drawn(), drawn()) for _ in range(500)):
        assert {each for each in visitors if includes(both(one, other), each)} == ones & others
        assert (is_within(one, other), one == other) == (ones <= others, ones == others)


def test_roles_too_many_to_index_admit_nobody():
    roles = [f"user{number}" for number in range(2000)]
    assert audience_of([roles]) == both(NOBODY, audience_of([["a"]])) == NOBODY and not includes(NOBODY, roles)
