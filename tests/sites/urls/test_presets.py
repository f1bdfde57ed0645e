import pytest

from sites.site import Site
from sites.urls.identity import Identity
from sites.urls.presets import denied_by_preset

HOST = "http://example.org"

# Each line is one page, in all its forms.
PAGES = {
    "dotnetnuke": """
        /Default.aspx?tabid=7 /Zoo/tabid/7/Default.aspx /?TabId=7&SkinSrc=x /Zoo/tabid/7/currentpage/1/Default.aspx
        /Zoo/tabid/8/Default.aspx /Zoo/tabid/8/mid/3/dnnprintmode/true/Default.aspx?ContainerSrc=none
        /Zoo/tabid/7/currentpage/2/Default.aspx /Default.aspx?currentpage=2&tabid=7
        /Zoo/tabid/7/language/de-DE/Default.aspx
        /Zoo/tabid/7/widget/1/Default.aspx
        /Zoo/tabid/7/widget/2/Default.aspx
        /Talk/tabid/9/forumid/2/scope/threads/Default.aspx /Default.aspx?tabid=9&forumid=2
        /Talk/tabid/9/forumid/2/threadid/5/scope/posts/Default.aspx /Default.aspx?tabid=9&threadid=5&threadpage=1
        /Talk/tabid/9/forumid/2/threadid/5/scope/posts/threadpage/2/Default.aspx
        /Talk/tabid/9/aff/2/aft/5/afv/topic/Default.aspx /Talk/tabid/9/aft/5/Default.aspx
        /Blog/tabid/4/EntryId/61/A-Title.aspx /Default.aspx?tabid=4&EntryID=61&BlogID=1
        /Blog/EntryId/61/A-Title /Blog/EntryId/61/An-Older-Title
        /Zoo/tabid/7/ctl/Terms/Default.aspx /Default.aspx?tabid=8&ctl=terms /Terms.aspx /Zoo/ctl/Terms
        /Zoo/tabid/7/ctl/Privacy/Default.aspx /Talk/tabid/9/ctl/Privacy/Default.aspx /privacy
        /Zoo/tabid/7/ctl/Login/Default.aspx?returnurl=%2fa /Login?returnurl=%2fb
        /Zoo/tabid/7/ctl/Register/Default.aspx /Register.aspx?returnurl=%2fb
        /LinkClick.aspx?fileticket=aB%3d&tabid=7&mid=1 /LinkClick.aspx?fileticket=aB%3d&tabid=8
        /LinkClick.aspx?fileticket=Ab%3d&tabid=7
        /DesktopModules/Blog/Rss.aspx?tabid=7
        /About.aspx /about.aspx
    """,
    "mediawiki": """
        /wiki/Annual_leave /w/index.php?title=Annual+leave /index.php/Annual_leave /wiki/Annual_leave?printable=yes
        /wiki/Q%26A /w/index.php?title=Q%26A&action=view&useskin=vector
        /wiki/C%2B%2B /wiki/C++ /w/index.php?title=C%2B%2B
        /wiki/Category:Forms /index.php?title=Category%3AForms
        /index.php?title=Category:Forms&pagefrom=M
        /de/index.php?title=Annual_leave
        /wiki/Special:AllPages
        /wiki/Specialties
    """,
    "wordpress": """
        /news/ /news/page/1/ /news/?amp=1 /news/?paged=1
        /news/page/2/
        /?p=12 /?page_id=12 /index.php?post_type=page&p=12
        /?p=13
        /news/feed/
        /embed/
    """,
}
DENIED = {
    "dotnetnuke": "/Zoo/tabid/7/ctl/Edit/mid/3/Default.aspx /Default.aspx?tabid=9&ctl=PostEdit /Home/ctl/Logoff",
    "mediawiki": """/w/index.php?title=Annual_leave&action=edit /wiki/Annual_leave?action=history /index.php?oldid=5
        /wiki/Special:RecentChanges /index.php?title=Special%3AUserLogin /wiki/Sp%C3%A9cial:Recherche""",
    "wordpress": "/news/?replytocom=5 /wp-login.php /wp-admin/ /wp-json/wp/v2/posts /news/trackback/ /?s=leave"
    " /2024/06/potholes/feed/ /tag/fees/feed/ /?feed=rss2&p=12",
}


@pytest.mark.parametrize("preset", PAGES)
def test_each_page_has_one_key_of_its_own(preset):
    site = Site(start=HOST, presets=preset)
    pages = [line.split() for line in PAGES[preset].strip().splitlines()]
    forms = [{Identity(site).normal(HOST + path) for path in paths} for paths in pages]
    assert [form for form in forms if len(form) > 1] == []
    assert len(set.union(*forms)) == len(pages)
    assert [path for paths in pages for path in paths if denied_by_preset(site, HOST + path)] == []


@pytest.mark.parametrize("preset", DENIED)
def test_useless_views_are_denied_and_never_take_the_key_of_a_page(preset):
    site = Site(start=HOST, presets=preset)
    wanted = {Identity(site).key(HOST + path) for path in PAGES[preset].split()}
    for path in DENIED[preset].split():
        assert denied_by_preset(site, HOST + path).startswith(f"the {preset} preset ("), path
        assert Identity(site).key(HOST + path) not in wanted
        assert denied_by_preset(Site(start=HOST), HOST + path) is None
