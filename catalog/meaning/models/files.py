"""Which model is used, where its files are, and their download. No file is read before its checksum is right."""

import contextlib
import functools
import hashlib
import logging
import shutil
from collections.abc import Iterator
from pathlib import Path

import msgspec
from filelock import FileLock

from catalog.meaning.models.releases import CONFIG, ENCODERS, OWN, POOLING, SAFETENSORS, TOKENIZER, Checksums
from sites.drafts import write_whole
from sites.errors import SiteseekError
from sites.locations import cache_folder, make_passable
from sites.settings.ranking import RankingSettings

WEIGHTS = ("onnx/model_quantized.onnx", SAFETENSORS, "onnx/model.onnx")  # the first that is there is used
CHECKSUMS = "checksums.json"  # written last, so it also says that a download is whole
ENCODING = 1  # raise it when the same files and the same text would give another vector


class ModelError(SiteseekError):
    """The model cannot be had or read. Search goes on by words."""


class Choice(msgspec.Struct, frozen=True):
    """All that decides which vector a text gets."""

    name: str  # a key of OWN, or a repository. Empty for a folder of the owner's
    folder: Path
    query_prefix: str = ""
    passage_prefix: str = ""

    @property
    def label(self) -> str:
        """As it is stored with the vectors. Another machine may keep the folder elsewhere."""
        return "|".join([self.name, self.query_prefix, self.passage_prefix])

    @property
    def is_here(self) -> bool:
        return not self.name or (self.folder / CHECKSUMS).is_file()


def choose(settings: RankingSettings, automatic: str = "english") -> Choice:
    prefixes = settings.query_prefix, settings.passage_prefix
    if settings.model_folder:
        return Choice("", settings.model_folder, *prefixes)
    name = automatic if settings.model == "auto" else settings.model
    return Choice(name, _folder_of(name), *prefixes)


def choose_judge(settings: RankingSettings, kind: str) -> Choice | None:
    """The model that picks answers, for "english" or "multilingual" pages. A `model_folder` bars downloads."""
    if not settings.answers or (settings.model_folder and not settings.answer_model_folder):
        return None
    if settings.answer_model_folder:
        return Choice("", settings.answer_model_folder)
    return Choice(name := f"{kind} judge", _folder_of(name))


def _folder_of(name: str) -> Path:
    return cache_folder() / "models" / (f"{own.repository}@{own.commit[:8]}" if (own := OWN.get(name)) else name)


def chosen_for(settings: RankingSettings, label: str) -> Choice | None:
    """The model that made the vectors with this label, unless the settings have moved on to another."""
    return next((choice for name in ENCODERS if (choice := choose(settings, name)).label == label), None)


def checksums(choice: Choice) -> Checksums:
    """What the files that are read must be. An owner's folder has only itself to be compared with."""
    if own := OWN.get(choice.name):
        return own.checksums
    folder = choice.folder
    try:
        if choice.name:
            return msgspec.json.decode((folder / CHECKSUMS).read_bytes(), type=Checksums) if choice.is_here else {}
        present = [name for name in (TOKENIZER, CONFIG, POOLING, *WEIGHTS) if (folder / name).is_file()]
        return {name: _sha256(folder / name) for name in _needed(present, str(folder))}
    except (OSError, msgspec.DecodeError) as error:
        raise ModelError(f"The model in {folder} cannot be read: {error}.") from None


def fingerprint(choice: Choice) -> str:
    """Vectors compare only with those of the same fingerprint."""
    parts = [ENCODING, checksums(choice), choice.passage_prefix]
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()[:16]


@contextlib.contextmanager
def reading(choice: Choice) -> Iterator[Path]:
    """Verifies the files, and yields that of the weights. Whatever then goes wrong is a ModelError."""
    try:
        for name, expected in (listed := checksums(choice)).items():
            if not (file := choice.folder / name).is_file() or _sha256(file) != expected:
                raise ModelError(f"{file} is damaged or gone. Delete {choice.folder}, and it is downloaded again.")
        yield choice.folder / next(filter(listed.get, WEIGHTS))
    except ModelError:
        raise
    except Exception as error:  # the libraries have no narrower class
        raise ModelError(f"The model in {choice.folder} cannot be read: {error}. Copy it again.") from None


def download(choice: Choice) -> None:
    """Unless it is here. A folder that the owner names is never written to."""
    if choice.is_here:
        return
    from huggingface_hub.utils.tqdm import disable_progress_bars

    disable_progress_bars()
    logging.getLogger("huggingface_hub").setLevel(logging.ERROR)
    try:
        make_passable(cache_folder())
        choice.folder.mkdir(parents=True, exist_ok=True)
        with FileLock(choice.folder / ".lock"):
            if not choice.is_here:
                write_whole(choice.folder / CHECKSUMS, [msgspec.json.encode(_fetched(choice))], 0o666)
    except ModelError:
        raise
    except Exception as error:  # the hub's client passes on those of its HTTP library
        raise ModelError(
            f"The model could not be downloaded to {choice.folder} ({type(error).__name__}). Check ranking.model and "
            "the connection to huggingface.co. Without the internet, set ranking.model_folder, or meaning = false."
        ) from None


def _fetched(choice: Choice) -> Checksums:
    """Ours are held to the checksums above. Another is held to those that the hub gives for its latest commit."""
    import huggingface_hub as hub

    if own := OWN.get(choice.name):
        repository, commit, expected = own.repository, own.commit, own.checksums
    else:
        listed = hub.model_info(repository := choice.name, token=False)
        commit, names = listed.sha or "main", _needed([each.rfilename for each in listed.siblings or []], repository)
        urls = {name: hub.hf_hub_url(repository, name, revision=commit) for name in names}
        expected = {name: hub.get_hf_file_metadata(url, token=False).etag or "" for name, url in urls.items()}
    found = {}
    for name, checksum in expected.items():
        file = Path(hub.hf_hub_download(repository, name, revision=commit, local_dir=choice.folder, token=False))
        found[name] = _sha256(file)
        if checksum != (found[name] if len(checksum) == 64 else _git_hash(file)):
            file.unlink()
            raise ModelError(f"{name} of {repository} came with a wrong checksum, and was deleted. Check any proxy.")
    shutil.rmtree(choice.folder / ".cache")
    return found


def _needed(present: list[str], where: str) -> list[str]:
    weights = [name for name in WEIGHTS if name in present][:1]
    if TOKENIZER not in present or not weights:
        lacking = "model.safetensors or onnx/model.onnx" if TOKENIZER in present else TOKENIZER
        raise ModelError(f"{where} has no {lacking}. It should hold a sentence-transformers model.")
    return [*(name for name in (TOKENIZER, CONFIG, POOLING) if name in present), *weights]


def _sha256(file: Path) -> str:
    status = file.stat()
    return _read_sha256(file, status.st_size, status.st_ctime_ns)


@functools.lru_cache(64)
def _read_sha256(file: Path, *version: int) -> str:
    with file.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def _git_hash(file: Path) -> str:
    """What the hub gives for a small file."""
    content = file.read_bytes()
    return hashlib.sha1(b"blob %d\0%b" % (len(content), content), usedforsecurity=False).hexdigest()
