"""Ranking, answers and times for people's questions: python -m benchmarks.questions FOLDER [COLLECTION...]

A collection is NAME.jsonl, with a page on each line (`path`, `language`, `title`, and `text` as a list of paragraphs),
and NAME.tsv, with the columns `query` and `pages`. Each is crawled as a site. Collections named like xquad-en and
xquad-de are translations of each other.
"""

import argparse
import csv
import json
import re
import tempfile
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from html import escape
from pathlib import Path
from statistics import mean, median, quantiles

from benchmarks.harness import installation, served
from catalog.engine.client import Engine
from catalog.index.door import visible_generations
from catalog.search import search
from catalog.search.model import Results, SearchRequest
from sites.config import Config
from sites.site import Site

STRANGERS = 40  # questions of each other collection
VISITORS = 16


@dataclass(frozen=True)
class Question:
    text: str
    pages: frozenset[str]

    def has(self, url: str) -> bool:
        return url.rpartition("/")[2] in self.pages

    def reciprocal_rank(self, results: Results) -> float:
        return next((1 / rank for rank, hit in enumerate(results.hits, 1) if self.has(hit.url)), 0)


def read_questions(file: Path) -> list[Question]:
    with file.open(encoding="utf-8-sig", newline="") as table:
        rows = csv.DictReader(table, delimiter="\t", quoting=csv.QUOTE_NONE)
        return [Question(row["query"], frozenset(row["pages"].split())) for row in rows]


def lay_out(source: Path, folder: Path) -> None:
    folder.mkdir()
    pages = [json.loads(line) for line in source.read_bytes().splitlines() if line.strip()]
    for page in pages:
        title, text = escape(page["title"]), "".join(f"<p>{escape(each)}</p>" for each in page["text"])
        head = f'<html lang="{page["language"]}"><meta charset="utf-8"><title>{title}</title>'
        (folder / page["path"]).write_text(f"{head}<main><h1>{title}</h1>{text}</main>", encoding="utf-8")
    links = "".join(f'<a href="{page["path"]}"></a>' for page in pages)
    (folder / "index.html").write_text(f'<meta name="robots" content="noindex">{links}')


class Asker:
    """For one site. It can be made to lack some pages."""

    def __init__(self, engine: Engine, config: Config, name: str, lacking: Sequence[str] = ()) -> None:
        denied = [f"/{re.escape(page)}$" for page in lacking]
        self._engine, self._ranking = engine, config.ranking
        self._sites = {name: Site(start=config.sites[name].start, deny=denied)}
        self._views = visible_generations(engine, self._sites, None)

    def __call__(self, question: Question, *, meaning: bool = True) -> Results:
        request = SearchRequest(query=question.text)
        return search(self._engine, self._sites, self._views, request, self._ranking if meaning else None)


def ranking(ask: Asker, questions: Sequence[Question]) -> str:
    """The two ways take turns to be first, since the second finds caches warm."""
    pairs = [{way: ask(each, meaning=way) for way in (bool(n % 2), not n % 2)} for n, each in enumerate(questions)]
    by_words, fused = ([pair[way] for pair in pairs] for way in (False, True))
    ranks = [mean(map(Question.reciprocal_rank, questions, side)) for side in (by_words, fused)]
    times = [median(results.seconds for results in side) * 1000 for side in (by_words, fused)]
    return f"MRR@10 {ranks[1]:.3f} (by words {ranks[0]:.3f}), median {times[1]:.0f} ms ({times[1] / times[0]:.2f}x)"


def under_load(ask: Asker, questions: Sequence[Question]) -> str:
    with ThreadPoolExecutor(VISITORS) as visitors:
        sides = [list(visitors.map(partial(ask, meaning=each), questions)) for each in (False, True) * 2]
    by_words, fused = sides[0] + sides[2], sides[1] + sides[3]
    tails = [quantiles([results.seconds for results in side], n=20)[-1] for side in (by_words, fused)]
    gave_way = mean(results.provisional for results in fused)
    return f"95th percentile {tails[1] / tails[0]:.2f}x that by words; meaning or the answer gave way in {gave_way:.0%}"


def answers(ask: Asker, questions: Sequence[Question]) -> str:
    shown = [each.has(answer.url) for each in questions if (answer := ask(each).answer)]
    return f"{len(shown)} of {len(questions)} answered, {sum(shown)} of them from a right page"


def strangers(ask: Asker, questions: Sequence[Question]) -> str:
    found = [(ask(each, meaning=False), ask(each)) for each in questions]
    empty = [not fused.total for by_words, fused in found if not by_words.total]
    answered = sum(fused.answer is not None for _, fused in found)
    return f"{answered} of {len(found)} answered; {len(empty)} find nothing by words, and {sum(empty)} still do"


def report(engine: Engine, config: Config, asked: dict[str, list[Question]]) -> None:
    for name, questions in asked.items():
        ask, family = Asker(engine, config, name), name.partition("-")[0]
        print(f"{name}: {ranking(ask, questions)}")
        print(f"  {VISITORS} visitors at once: {under_load(ask, questions[:100])}")
        print(f"  its own questions: {answers(ask, questions)}")
        if lacking := sorted({page for each in questions[::4] for page in each.pages})[:100]:
            left = [each for each in questions if each.pages <= set(lacking)]
            print(f"  with their pages taken out: {answers(Asker(engine, config, name, lacking), left)}")
        unrelated = [other for other in asked if other.partition("-")[0] != family]
        if others := [each for other in unrelated for each in asked[other][:STRANGERS]]:
            print(f"  other collections' questions: {strangers(ask, others)}")
        for other in asked:
            if name.endswith("-en") and other.startswith(f"{family}-") and other != name:
                print(f"  the questions of {other}: {ranking(ask, asked[other])}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("collections", nargs="*")
    args = parser.parse_args()
    names = args.collections or sorted(file.stem for file in args.folder.glob("*.jsonl"))
    with tempfile.TemporaryDirectory() as root, served(Path(root)) as base, installation() as siteseek:
        for name in names:
            lay_out(args.folder / f"{name}.jsonl", Path(root, name))
            siteseek.site([f"{base}/{name}/index.html"], name)
        siteseek.spawn("crawl").wait()
        report(siteseek.engine, siteseek.config, {name: read_questions(args.folder / f"{name}.tsv") for name in names})


if __name__ == "__main__":
    main()
