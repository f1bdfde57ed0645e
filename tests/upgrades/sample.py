"""A folder of what one release stored, and how it gets into an engine and out of it."""

import gzip
import json
from pathlib import Path

import tomlkit

from catalog.engine import bulk, indices, reads
from tests.support.installation import Installation

HERE = Path(__file__).parent
PREFIX = "{prefix}"  # stands for `engine.prefix` in a sample's files
_OF_THE_ENGINE = ("uuid", "creation_date", "provided_name", "version", "resize", "routing", "replication")


def install(sample, folder, engine):
    """An installation with the sample's configuration, and no indices yet."""
    owner = Installation(folder, engine)
    owner.tables |= tomlkit.parse((sample / "siteseek.toml").read_text("utf-8")).unwrap()
    owner.tables["engine"]["data"] = "data"
    owner.save()
    return owner


def read(path, engine):
    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return json.loads(data.decode().replace(PREFIX, engine.prefix))


def dump(engine):
    """Every index, with its settings, mapping, aliases and documents."""
    found = engine.request("GET", f"/{engine.prefix}-*")
    for name, index in found.items():
        indices.refresh(engine, name)
        index["settings"] = {
            key: value for key, value in index["settings"]["index"].items() if key not in _OF_THE_ENGINE
        }
        index["documents"] = dict(reads.scan(engine, name, None, True))
    return found


def restore(engine, dumped):
    for name, index in dumped.items():
        settings = dict(index["settings"])
        blocks = settings.pop("blocks", None)
        body = {"settings": settings, "mappings": index["mappings"], "aliases": index["aliases"]}
        engine.request("PUT", f"/{name}", body, timeout=120)
        if documents := index["documents"]:
            bulk.send(engine, name, [bulk.put(key, source) for key, source in documents.items()])
        indices.refresh(engine, name)
        if blocks:
            engine.request("PUT", f"/{name}/_settings", {"blocks": blocks})
