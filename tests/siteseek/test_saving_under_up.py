import urllib.request

from tests.support.supervised import Up


def test_an_emptied_file_restarts_nothing_and_starts_no_local_engine(siteseek):
    with Up(siteseek) as up:
        url, children = up.url, set(up.children())
        siteseek.path.write_text("")
        up.wait_for("has no settings")
        with urllib.request.urlopen(f"{url}/api/search?q=x") as reply:
            assert reply.status == 200
        assert "Appl" not in up.output and set(up.children()) == children

        siteseek.tables["insight"] = {"keep_days": 3}
        siteseek.save()
        up.wait_for("Applied the edit")
