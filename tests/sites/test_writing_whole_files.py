import pytest

from sites.drafts import write_whole


def test_a_file_is_replaced_and_private_by_default(tmp_path):
    (path := tmp_path / "secret").write_text("old")
    write_whole(path, [b"n", b"ew"])
    assert (path.read_text(), path.stat().st_mode & 0o777, list(tmp_path.iterdir())) == ("new", 0o600, [path])


def test_a_failure_half_way_leaves_the_old_file_and_no_draft(tmp_path):
    def pieces():
        yield b"half"
        raise OSError("the disk is full")

    (path := tmp_path / "catalog").write_text("old")
    with pytest.raises(OSError, match="full"):
        write_whole(path, pieces())
    assert (path.read_text(), list(tmp_path.iterdir())) == ("old", [path])
