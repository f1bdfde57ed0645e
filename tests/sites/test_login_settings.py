import pytest
from pydantic import ValidationError

from sites.site import Site
from sites.urls.logout import is_logout_text, is_logout_url

URL = "https://example.org/"


@pytest.mark.parametrize(
    ("login", "cause"),
    [
        ({}, "say how to log in"),
        ({"url": URL}, "needs both"),
        ({"secrets": {"password": "NAME"}}, "needs both"),
        ({"headers": {"Authorization": "Bearer abc"}}, "not the secret itself"),
        ({"headers": {"X Key:": "NAME"}}, "no spaces"),
        ({"cookies": {"a": "NAME"}, "origins": [URL + "wiki"]}, "has a path"),
        ({"basic": {"user": "a", "password_env": "NAME"}, "headers": {"authorization": "NAME"}}, "keep one"),
    ],
)
def test_a_mistake_is_named(login, cause):
    with pytest.raises(ValidationError, match=cause):
        Site(start=[URL], login=login, roles=["staff"])


def test_a_login_needs_roles():
    with pytest.raises(ValidationError, match="needs roles"):
        Site(start=[URL], login={"cookies": {"a": "NAME"}})


LOGOUTS = """logout LOGOUT.ASPX users/sign_out log-off/ wp-login.php?action=logout&n=1 ?logout wiki/Special:UserLogout
    ?title=Special%3AUserLogout doLogout.do j_spring_security_logout ?ctl=Logoff
    connect/endsession logout;jsessionid=1"""
OTHERS = "blog-outline catalog/outdoor dialogout how-to-log-out.html sign-off-sheet.html signout.pdf login design-out"


@pytest.mark.parametrize("path", [*LOGOUTS.split(), *OTHERS.split()])
def test_logout_urls(path):
    assert is_logout_url(URL + path) == (path in LOGOUTS.split())


def test_logout_texts():
    for text in ("Sign out", "LOG-OUT", "→ Logout (crawler)", "Log out of the portal", "Abmelden", "Déconnexion"):
        assert is_logout_text(text), text
    for text in ("How to sign out", "Sign off sheet", "Blog outline", "Sign in", ""):
        assert not is_logout_text(text), text
