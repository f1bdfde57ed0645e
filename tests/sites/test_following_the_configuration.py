"""The file while an editor saves it: for a process that follows it, and for an edit of Siteseek's own."""

import sys
import threading
from types import SimpleNamespace

import pytest

from sites import following
from sites.config import load_config
from sites.editing import add_site, edit_config, saving
from sites.errors import ConfigError
from sites.following import Follower

SITE = '[sites.docs]\nstart = "https://example.org/"\nroles = ["staff"]\ndelay = 12\n'
ENGINE = '[engine]\nurl = "http://127.0.0.1:9201"\nprefix = "ours"\n'
WHOLE = f"# Ours\n{SITE}\n{ENGINE}"
BY_HAND = WHOLE.replace("delay = 12", "delay = 3")
CHANGE = {("sites", "docs", "max_depth"): 4}

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="only Linux tells whether a file has a writer")


@pytest.fixture
def file(tmp_path, monkeypatch):
    monkeypatch.setattr(following, "SAVE_SECONDS", 3600)
    (path := tmp_path / "siteseek.toml").write_text(WHOLE)
    said, good = [], load_config(path)
    return SimpleNamespace(
        path=path,
        said=said,
        good=good,
        follower=Follower(good, said.append),
        let_time_pass=lambda: monkeypatch.setattr(following, "SAVE_SECONDS", 0),
    )


def test_no_beginning_of_the_file_is_taken_for_an_edit(file):
    for length in range(len(WHOLE)):
        file.path.write_text(WHOLE[:length])
        assert file.follower.current() == file.good, length
    file.path.unlink()
    assert file.follower.current() == file.good and not file.said


@pytest.mark.parametrize(
    ("remnant", "cause"),
    [(None, "does not exist"), ("", "no settings"), ("# Ours\n", "no settings"), (SITE, "has lost engine.url")],
)
def test_a_remnant_that_stays_is_named_once_and_never_means_a_local_engine(file, remnant, cause):
    file.path.unlink() if remnant is None else file.path.write_text(remnant)
    file.let_time_pass()
    assert file.follower.current() == file.follower.current() == file.good
    assert len(file.said) == 1 and cause in file.said[0]
    with pytest.raises(ConfigError, match=cause):
        edit_config(file.path, CHANGE)

    file.path.write_text(BY_HAND)
    assert file.follower.current().sites["docs"].delay == 3


def test_last_lines_that_were_really_deleted_apply_after_the_wait(file):
    file.path.write_text(WHOLE.removesuffix('prefix = "ours"\n'))
    assert file.follower.current().engine.prefix == "ours"
    file.let_time_pass()
    assert file.follower.current().engine.prefix == "siteseek"


def test_whatever_siteseek_itself_removes_applies_at_once(file):
    edit_config(file.path, {("engine",): None})
    assert file.follower.current().engine.url is None
    edit_config(file.path, {("sites", "docs"): None})
    assert not file.follower.current().sites and not file.said


@on_linux
def test_an_edit_applies_only_when_its_writer_has_finished(file):
    with file.path.open("w") as editor:
        print(ENGINE + '[sites.docs]\nstart = "https://example.com/"', file=editor, flush=True)
        assert file.follower.current() == file.good
        print('roles = ["board"]', file=editor)
    assert file.follower.current().sites["docs"].roles == ["board"]


def test_a_file_that_is_half_there_is_not_edited(file, monkeypatch):
    monkeypatch.setattr(saving, "POLLS", 2)
    file.path.write_text("")
    with pytest.raises(ConfigError, match="Another program"):
        add_site(file.path, ["https://example.com/"])
    assert file.path.read_text() == ""


def assert_both_are_kept(path):
    docs = load_config(path).sites["docs"]
    assert (docs.delay, docs.max_depth, list(path.parent.iterdir())) == (3, 4, [path])


@pytest.mark.parametrize("by_renaming", [False, True])
def test_a_hand_edit_during_a_save_is_kept(file, by_renaming):
    def change(tables):
        if tables["sites"]["docs"]["delay"] == 12:
            (written := file.path.with_suffix(".tmp") if by_renaming else file.path).write_text(BY_HAND)
            written.replace(file.path)
        return CHANGE

    edit_config(file.path, change)
    assert_both_are_kept(file.path)


def test_a_save_waits_for_an_editor_that_has_moved_the_file_away(file, monkeypatch):
    def change(tables):
        if tables["sites"]["docs"]["delay"] == 12:
            file.path.unlink()
            threading.Timer(0.1, file.path.write_text, [BY_HAND]).start()
        return CHANGE

    monkeypatch.setattr(saving, "POLLS", 2000)
    edit_config(file.path, change)
    assert_both_are_kept(file.path)


@on_linux
def test_a_hand_edit_that_goes_to_the_replaced_file_is_kept(file, monkeypatch):
    """The editor opens the file just before the rename, and writes after it."""
    real = saving.write_whole

    def write_beside_an_editor(*args, **options):
        monkeypatch.setattr(saving, "write_whole", real)
        editor = file.path.open("r+")
        real(*args, **options)
        threading.Timer(0.1, lambda: (editor.write(BY_HAND), editor.truncate(), editor.close())).start()

    monkeypatch.setattr(saving, "POLLS", 2000)
    monkeypatch.setattr(saving, "write_whole", write_beside_an_editor)
    edit_config(file.path, CHANGE)
    assert_both_are_kept(file.path)
