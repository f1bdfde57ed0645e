def test_check_warns_of_a_start_that_yielded_nothing(siteseek, tmp_path):
    for name in ("local", "mounted"):
        (tmp_path / name).mkdir()
        (tmp_path / name / "note.txt").write_text(f"A note in the {name} folder.")
    siteseek.site(["./local", "./mounted"], render="never")

    def warnings():
        siteseek.crawl()
        return [check["detail"] for check in siteseek.json("check") if check["name"] == "main: latest crawl"]

    assert warnings() == []
    (tmp_path / "mounted" / "note.txt").unlink()
    (warning,) = warnings()
    assert "mounted" in warning and "yielded nothing" in warning
