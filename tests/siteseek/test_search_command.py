def test_searching_in_the_terminal(siteseek, tmp_path):
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages" / "a.html").write_text("<title>Scaly</title><p>The pangolin &amp; its \x1b[2J young.</p>")
    siteseek.site([str(tmp_path / "pages")], base_url="https://example.org/")
    early = siteseek.run("search", "pangolin")
    assert early.returncode == 1 and "siteseek crawl" in early.stderr
    siteseek.crawl()

    shown = siteseek.run("search", "pangoiln", "young", "--explain").stdout
    for part in (
        "These have: pangolin young",
        "1. Scaly",
        "https://example.org/a.html",
        "pangolin & its",
        "in the text",
    ):
        assert part in shown
    assert "\x1b" not in shown
    answer = siteseek.json("search", "pangolin", "--site", "main")
    assert (answer["total"], answer["mode"], answer["hits"][0]["site"]) == (1, "all", "main")
    unknown = siteseek.run("search", "pangolin", "--site", "mian")
    assert unknown.returncode == 2 and 'Did you mean "main"' in unknown.stderr
