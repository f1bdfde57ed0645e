"""The wheel, used with no checkout in sight. Its requirements come from this environment, to keep the test cheap."""

import subprocess
import sys
import zipfile
from urllib.request import urlopen

import pytest

from siteseek import shadows
from tests.support.packaging import CHECKOUT, python_without_siteseek
from tests.support.supervised import Up, eventually


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder], cwd=CHECKOUT, check=True)
    return next(folder.glob("*.whl"))


def test_the_wheel_holds_every_file_of_every_package(wheel):
    packages = [marker.parent for marker in CHECKOUT.glob("*/__init__.py")]
    files = {path for package in packages for path in package.rglob("*") if path.is_file() and path.suffix != ".pyc"}
    assert len(packages) >= 7
    assert {path.relative_to(CHECKOUT).as_posix() for path in files} <= set(zipfile.ZipFile(wheel).namelist())


def test_the_installed_wheel_crawls_and_serves(wheel, siteseek, web, tmp_path, monkeypatch):
    python = python_without_siteseek(tmp_path / "venv")
    install = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", "--no-index", wheel]
    subprocess.run(install, check=True)
    assert subprocess.run([python.with_name("siteseek"), "--version"], cwd=tmp_path).returncode == 0

    monkeypatch.setattr(sys, "executable", str(python))
    web.add({"/newts": "Newts like ponds."})
    with Up(siteseek, web.url) as up:
        up.wait_for(": published")
        assert eventually(lambda: b"<mark>Newts</mark>" in urlopen(f"{up.url}/search?q=newts").read())
        assert up.children("serve")[0].cmdline()[0] == str(python)


@pytest.mark.parametrize("name", ["sites", "pipelines", "webui"])
def test_check_names_a_package_that_is_found_before_ours(siteseek, web, tmp_path, name):
    (other := tmp_path / "others" / name).mkdir(parents=True)
    (other / "__init__.py").touch()
    web.add({})
    siteseek.site(web, render="never")
    siteseek.env["PYTHONPATH"] = str(other.parent)
    done = siteseek.run("check")
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert f"{other / '__init__.py'} is imported in place of" in done.stdout + done.stderr


def test_a_project_that_was_installed_into_our_folders_is_named(tmp_path, monkeypatch):
    monkeypatch.setattr(shadows, "HOME", tmp_path)
    monkeypatch.setattr(shadows, "_found_first", list)
    for project, path in [("siteseek", "webui/app.py"), ("other", "websites/a.py"), ("stranger", "webui/__init__.py")]:
        assert shadows.shadows() == ""
        (info := tmp_path / f"{project}-1.dist-info").mkdir()
        (info / "METADATA").write_text(f"Name: {project}\n")
        (info / "RECORD").write_text(f"{info.name}/METADATA,,\n{path},,\n")
    assert f'"stranger" has put its files into {tmp_path / "webui"}' in shadows.shadows()


def test_every_package_is_watched_and_reaches_the_image():
    packages = {marker.parent.name for marker in CHECKOUT.glob("*/__init__.py")}
    assert {"siteseek", *shadows.PACKAGES} == packages
    assert {f"!{name}" for name in packages} <= set((CHECKOUT / ".dockerignore").read_text().splitlines())
