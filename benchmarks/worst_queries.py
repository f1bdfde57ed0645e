"""What the costliest queries take beside a plain one: python -m benchmarks.worst_queries FOLDER

The folder's HTML files are crawled into SITESEEK_TEST_ENGINE. A plain query is two of the site's 300 commonest words.
Each kind is drawn anew for each round, so that no cache has its answer, and the medians of the rounds are compared.
"""

import random
import statistics
import string
import sys
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from benchmarks import harness
from benchmarks.search_latency import timed
from catalog.engine.client import Engine
from catalog.index.door import view_of
from catalog.search import keywords, search, suggest
from catalog.search.model import MAX_SIZE, SearchRequest
from sites.site import Site

ROUNDS, TARGET = 5, 10
STOP_WORDS = ["the", "of", "a", "to", "in", "is", "and", "for", "that", "it", "as", "be"]

Work = Callable[[str], Any]


def queries(common: Sequence[str], chance: random.Random) -> dict[str, str]:
    def word() -> str:
        return chance.choice(common)

    def long_word() -> str:
        return chance.choice([each for each in common if len(each) > 7])

    def stop() -> str:
        return chance.choice(STOP_WORDS)

    def made_up(length: int) -> str:
        return "".join(chance.choices(string.ascii_lowercase, k=length))

    def slip() -> str:
        return (text := long_word())[:3] + made_up(1) + text[3:]

    def many(term: Callable[[], str], count: int = 32, joint: str = " ") -> str:
        return joint.join(term() for _ in range(count))

    letters = chance.sample(string.ascii_lowercase, 26)
    return {
        "common words": many(word),
        "common words, any": many(word, joint=" OR "),
        "common words and one unknown": f"{many(word, 31)} {made_up(9)}",
        "stop words, any": many(stop, joint=" OR "),
        "a long question": many(lambda: f"{stop()} {word()}", 16),
        "a long question with a slip": f"{many(lambda: f'{stop()} {word()}', 15)} {slip()}",
        "long made-up words~2": many(lambda: made_up(55) + "~2"),
        "a long word~2 among unknown words": f"{made_up(40)}~2 {many(lambda: made_up(16), 4)}",
        "made-up words~2": many(lambda: made_up(12) + "~2"),
        "short words~2, any": many(lambda: made_up(4) + "~2", joint=" OR "),
        "common words~2, any": many(lambda: word() + "~2", joint=" OR "),
        "made-up words": many(lambda: made_up(12)),
        "long made-up words": many(lambda: made_up(99), 6),
        "made-up compounds": many(lambda: many(lambda: made_up(11), 7, "_"), 6),
        "slips": many(slip, 6),
        "a* to z*": " ".join(f"{letter}*" for letter in letters),
        "a* to z*, any": " OR ".join(f"{letter}*" for letter in letters),
        "two letters*, any": many(lambda: word()[:2] + "*", joint=" OR "),
        "compounds*, any": many(lambda: f"{stop()}-{made_up(1)}*", joint=" OR "),
        "letters, any": " OR ".join(letters),
        "qualified names, any": many(lambda: many(word, 3, "."), joint=" OR "),
        "long qualified names, any": many(lambda: many(word, 18, "."), 6, " OR "),
        "names with humps, any": many(lambda: many(lambda: word().title(), 9, ""), joint=" OR "),
        "phrases, any": many(lambda: f'"{many(long_word, 4)}"', 8, " OR "),
        "near phrases, any": many(lambda: f'"{stop()} {stop()}"~100', 16, " OR "),
        "a long near phrase": f'"{many(stop)}"~100',
        "groups": many(lambda: f"({word()} OR ({word()} -({word()} {word()})))", 8),
        "URL filters": f"{word()} {many(lambda: '-inurl:' + made_up(50), 31)}",
        "long URL filters": f"{word()} {many(lambda: '-inurl:' + 'é' * 190 + made_up(9), 31)}",
        "a long query": f"{many(lambda: f'({word()})', 5000)} site:main",
        "a long query of brackets": f"{word()} {'(' * 60_000} site:main",
        "a long query of exclusions": f"{word()} {many(lambda: '-' + made_up(1), 20_000)}",
    }


def measure(engine: Engine, site: Site) -> dict[str, float]:
    generation = view_of(engine, "main", site)
    assert generation, "the crawl published nothing"
    common = [each.value for each in keywords(engine, site, generation, 300)]
    chance, generations = random.Random(), {"main": generation}

    def searcher(size: int = 10, **settings: Any) -> Work:
        sites = {"main": site.model_copy(update=settings)}
        return lambda query: search(engine, sites, generations, SearchRequest(query=query, size=size))

    def complete(text: str) -> None:
        suggest(engine, {"main": site}, generations, text)

    plain, with_synonyms = searcher(), searcher(synonyms=[common[start : start + 6] for start in range(0, 300, 6)])
    times: dict[str, list[float]] = {}
    for _ in range(ROUNDS):
        drawn = queries(common, chance)
        trials = [(kind, plain, query) for kind, query in drawn.items()]
        trials += [("common words with synonyms, any", with_synonyms, drawn["common words, any"])]
        trials += [(f"{kind}; {MAX_SIZE} hits", searcher(MAX_SIZE), drawn[kind]) for kind in drawn if "any" in kind]
        trials += [("suggestions", complete, "-".join(chance.choices(STOP_WORDS, k=45)) + " s")]
        for place, (kind, work, query) in enumerate(trials):
            times.setdefault(kind, []).append(timed(work, query))
            if place % 3 == 0:
                times.setdefault("plain", []).append(timed(plain, " ".join(chance.sample(common, 2))))
    return {kind: statistics.median(each) for kind, each in times.items()}


def report(times: dict[str, float]) -> bool:
    ratios = {kind: each / times["plain"] for kind, each in times.items()}
    for kind in sorted(ratios, key=ratios.__getitem__):
        print(f"{kind:40} {times[kind]:7.0f} ms {ratios[kind]:6.1f}")
    print(f"worst / plain: {max(ratios.values()):.1f} (target about {TARGET})")
    return max(ratios.values()) <= TARGET * 1.25


def main(folder: Path) -> bool:
    with harness.installation() as siteseek:
        siteseek.site([str(folder.resolve())], base_url="https://example.org/", allow=r"\.html$")
        siteseek.crawl()
        return report(measure(siteseek.engine, siteseek.config.sites["main"]))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    sys.exit(0 if main(Path(sys.argv[1])) else 1)
