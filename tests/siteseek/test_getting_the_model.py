import hashlib
import json
import shutil

import pytest
import urllib3

from catalog.meaning.models import files
from catalog.meaning.models.releases import OWN
from sites.settings.ranking import RankingSettings
from tests.support.meaning import Town, services
from tests.support.supervised import Background
from tests.support.web import file

pytestmark = pytest.mark.slow

ENGLISH, JUDGE = OWN["english"], OWN["english judge"]
OPENING = "when does the library open?"


@pytest.fixture(scope="module")
def model():
    files.download(choice := files.choose(RankingSettings()))
    return choice.folder


@pytest.fixture(scope="module")
def judge():
    files.download(choice := files.choose_judge(RankingSettings(), "english"))
    return choice.folder


@pytest.fixture
def town(tmp_path, engine, new_web):
    """With pages, an empty model hub, and nothing downloaded."""
    town = Town(tmp_path, engine, answers=False)
    town.hub = new_web()
    (home := tmp_path / "home").mkdir()
    town.env.pop("XDG_CACHE_HOME", None)
    town.env.pop("ORT_DISABLE_TELEMETRY", None)
    town.env |= {"HF_ENDPOINT": town.hub.url, "SITESEEK_CACHE": str(tmp_path / "cache"), "HOME": str(home)}
    town.tables["engine"]["data"] = "data"
    town.publish(services())
    return town


def offer(hub, folder, release=ENGLISH, repository=None, **altered):
    repository, commit = repository or release.repository, release.commit
    listing = {"id": repository, "sha": commit, "siblings": [{"rfilename": name} for name in release.checksums]}
    hub[f"/api/models/{repository}"] = file(json.dumps(listing).encode(), "application/json")
    for name, checksum in release.checksums.items():
        body = (folder / name).read_bytes()
        checksum = hashlib.sha1(b"blob %d\0%b" % (len(body), body)).hexdigest() if len(body) < 1e4 else checksum
        body = altered.get(name.removesuffix(".json"), body)
        headers = {"X-Repo-Commit": commit, "X-Linked-Etag": checksum}
        hub[f"/{repository}/resolve/{commit}/{name}"] = file(body, "application/octet-stream", headers)


def model_check(town):
    return next(check for check in town.json("check") if check["name"] == "model")


def found(town, query):
    return [hit["title"] for hit in town.json("search", query)["hits"]]


@pytest.fixture(autouse=True)
def no_start_to_try(town):
    town.tables["sites"]["main"] = {"imported": True}
    town.save()


def test_an_english_site_gets_the_english_model_and_damage_is_named(town, model):
    offer(town.hub, model)
    assert model_check(town)["level"] == "warning"
    assert town.json("embed")[0]["state"] == "ready"
    assert (model_check(town)["level"], found(town, "rodent infestation")) == ("ok", ["Pest control"])
    (weights,) = (town.folder / "cache").rglob("model.safetensors")
    with weights.open("r+b") as stream:
        stream.seek(50_000_000)
        stream.write(b"rot")
    check = model_check(town)
    assert check["level"] == "failed" and f"{weights} is damaged" in check["detail"]
    assert (found(town, "rodent infestation"), found(town, "do you treat rats and beetles")) == ([], ["Pest control"])


@pytest.mark.parametrize("repository", [ENGLISH.repository, "acme/small"])
def test_a_file_with_a_wrong_checksum_is_refused(town, model, repository):
    town.rank(answers=False, **{} if repository == ENGLISH.repository else {"model": repository})
    offer(town.hub, model, ENGLISH, repository, config=b"{}")
    done = town.run("embed")
    assert done.returncode == 1 and f"config.json of {repository} came with a wrong checksum" in done.stderr
    offer(town.hub, model, ENGLISH, repository)
    assert town.json("embed")[0]["state"] == "ready"


def test_without_the_model_for_answers_meaning_works_and_check_says_what_is_lacking(town, model, judge):
    town.rank()
    offer(town.hub, model)
    assert "could not be downloaded" in town.run("embed").stderr
    assert "no answers are shown" in model_check(town)["detail"]
    assert (found(town, "rodent infestation"), town.json("search", OPENING)["answer"]) == (["Pest control"], None)
    offer(town.hub, judge, JUDGE)
    town.json("embed")
    assert "9am" in town.json("search", OPENING)["answer"]["text"]


def test_a_failed_download_is_explained_and_stops_nothing(town):
    with Background(town, "serve", "--port", "0") as server:
        server.wait_for("could not be downloaded.*ranking.model_folder")
        url = server.wait_for(r"Search page: (\S+)/search")[1]
        assert urllib3.request("GET", f"{url}/api/search?q=where+is+the+library", timeout=60).json()["total"] == 1


def test_an_owners_folder_is_used_and_its_runtime_keeps_no_device_identity(town, model, judge):
    town.rank(model_folder=str(model))
    assert town.json("embed")[0]["state"] == "ready"
    assert "set answer_model_folder" in model_check(town)["detail"]
    town.rank(model_folder=str(model), answer_model_folder=str(judge))
    assert "9am" in town.json("search", OPENING)["answer"]["text"]
    assert (town.hub.paths(), list((town.folder / "home").rglob("*onnxruntime*"))) == ([], [])


def test_a_folder_without_a_whole_model_names_the_cause(town, model):
    town.rank(model_folder="home")
    check = model_check(town)
    assert check["level"] == "failed" and "has no tokenizer.json" in check["detail"]
    shutil.copy(model / "tokenizer.json", town.folder / "home")
    (town.folder / "home/model.safetensors").write_text("cut short")
    check = model_check(town)
    assert check["level"] == "failed" and "cannot be read" in check["detail"]
