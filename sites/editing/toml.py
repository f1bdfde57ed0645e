"""Set and remove keys of a TOML document so that all else, comments above all, stays where its owner put it."""

import contextlib
import copy
import difflib
import functools
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import tomlkit
from tomlkit.container import Container
from tomlkit.exceptions import TOMLKitError
from tomlkit.items import Array, Item, Table, Whitespace

from sites.errors import ConfigError

Key = tuple[str, ...]
Changes = Mapping[Key, Any]  # None removes a key. Tables on the way are made
LINE_WIDTH = 80


def value_at(table: Any, key: Sequence[str]) -> Any:
    """None if it is not there, which TOML has no other use for."""
    for step in key:
        table = table.get(step) if isinstance(table, dict) else None
    return table


def changed(tables: dict[str, Any], changes: Changes) -> dict[str, Any]:
    tables = copy.deepcopy(tables)
    for key, value in changes.items():
        parent = functools.reduce(lambda table, step: table.setdefault(step, {}), key[:-1], tables)
        parent[key[-1]] = value
        if value is None:
            del parent[key[-1]]
    return tables


def edited(text: str, changes: Changes) -> str:
    """`text` is valid TOML."""
    tables = tomllib.loads(text)
    changes = {key: value for key, value in changes.items() if value_at(tables, key) != value}
    with contextlib.suppress(tomllib.TOMLDecodeError, TOMLKitError, RecursionError):
        document = tomlkit.parse(text)
        for key, value in changes.items():
            if value is None:
                _remove(document, key)
            else:
                _set(document, key, value)
        # TOML has many layouts, and a key that landed in the wrong table could change who may see a site.
        made = tomllib.loads(text := document.as_string())
        has_all = all(value_at(made, key) == value for key, value in changes.items())
        if has_all and _pruned(made) == _pruned(changed(tables, changes)):
            return text
    raise ConfigError("The layout of the file does not let this change be made safely. Make it in the file by hand.")


def inline(value: Any) -> Item:
    """A value as it is written after an equals sign."""
    if isinstance(value, dict):
        table = tomlkit.inline_table()
        table.update({name: inline(each) for name, each in value.items()})
        return table
    if isinstance(value, list):
        array = tomlkit.array()
        array.extend(map(inline, value))
        return array
    if isinstance(value, str) and "\\" in value and "'" not in value and value.isprintable():
        return tomlkit.string(value, literal=True)
    item: Item = tomlkit.item(value)
    return item


def _set(document: tomlkit.TOMLDocument, key: Key, value: Any) -> None:
    parent, old = value_at(document, key[:-1]), value_at(document, key)
    if parent is None:
        _set(document, key[:-1], {key[-1]: value})
    elif isinstance(old, dict) and isinstance(value, dict):
        for name in [name for name, each in value.items() if old.get(name) != each]:
            _set(document, (*key, name), value[name])
        for name in [name for name in old if name not in value]:
            _remove(document, (*key, name))
    elif isinstance(old, Array) and isinstance(value, list) and "\n" in old.as_string():
        _update_lines(old, value)
    elif old is not None:
        parent[key[-1]] = _laid_out(value)
    else:
        _add(document, key, value)


def _add(document: tomlkit.TOMLDocument, key: Key, value: Any) -> None:
    owners = [container.body[index] for container, index in _slots(document, key[:-1])]
    # Among dotted keys or in braces, a [header] would capture the keys that follow it.
    has_header = all(isinstance(item, Table) and name and not name.is_dotted() for name, item in owners)
    is_section = isinstance(value, dict) and has_header and (bool(owners) or len(key) == 1)
    item, parent = _section(value) if is_section else _laid_out(value), value_at(document, key[:-1])
    # The comments at a table's end belong to the header that follows, so the new key goes before them.
    has_tables = any(isinstance(each, Table) for _, each in parent.value.body) if isinstance(parent, Table) else True
    tail = _take_tail(parent) if isinstance(parent, Table) and (is_section or not has_tables) else []
    parent[key[-1]] = item
    if tail:
        _last_body(parent).extend(tail)


def _section(value: dict[str, Any]) -> Table:
    table = tomlkit.table(bool(value) and all(isinstance(each, dict) for each in value.values()))
    table.update({name: _section(each) if isinstance(each, dict) else _laid_out(each) for name, each in value.items()})
    return table


def _laid_out(value: Any) -> Item:
    item = inline(value)
    return item.multiline(True) if isinstance(item, Array) and len(item.as_string()) > LINE_WIDTH else item


def _update_lines(array: Array, values: list[Any]) -> None:
    """Entries that stay keep their comments."""
    matcher = difflib.SequenceMatcher(None, list(map(repr, array.unwrap())), list(map(repr, values)), autojunk=False)
    for action, start, end, new_start, new_end in reversed(matcher.get_opcodes()):
        if action != "equal":
            for offset, value in enumerate(values[new_start:new_end]):
                array.insert(end + offset, inline(value))
            for index in reversed(range(start, end)):
                del array[index]


def _remove(document: tomlkit.TOMLDocument, key: Key) -> None:
    """The comments at the end of a table stay, in its place."""
    tables = [(container, index, container.body[index][1]) for container, index in _slots(document, key)]
    tails = [(container, index, _take_tail(item)) for container, index, item in tables if isinstance(item, Table)]
    del value_at(document, key[:-1])[key[-1]]
    for container, index, tail in tails:
        if (text := "".join(item.as_string() for _, item in tail)).strip():
            container.body[index] = (None, Whitespace(text.lstrip("\n"), fixed=True))


def _slots(container: Container, key: Key) -> Iterator[tuple[Container, int]]:
    """Each place where the key is written: a table may be spread over the file."""
    for index, (name, item) in enumerate(container.body):
        if key and name is not None and name.key == key[0]:
            if len(key) == 1:
                yield container, index
            elif isinstance(item, Table):
                yield from _slots(item.value, key[1:])


def _last_body(table: Table) -> list[tuple[Any, Item]]:
    name, item = next(((name, item) for name, item in reversed(table.value.body) if name), (None, None))
    return _last_body(item) if isinstance(item, Table) and name and not name.is_dotted() else table.value.body


def _take_tail(table: Table) -> list[tuple[Any, Item]]:
    body = _last_body(table)
    start = max((index + 1 for index, (name, _) in enumerate(body) if name), default=0)
    tail, body[start:] = body[start:], []
    return tail


def _pruned(table: dict[str, Any]) -> dict[str, Any]:
    """Without the tables that are empty, which some layouts cannot write."""
    entries = {name: _pruned(value) if isinstance(value, dict) else value for name, value in table.items()}
    return {name: value for name, value in entries.items() if value not in (None, {})}
