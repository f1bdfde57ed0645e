"""Faults of the whole site, which only the guard can notice: it dwindles, or all its pages say something else."""

import random
from datetime import UTC, datetime, timedelta
from subprocess import PIPE

import msgspec

from catalog.index import building
from catalog.index.generations import Size, live_generation
from tests.faults.editions import COMMON_WORD
from tests.faults.rig import SITE
from tests.support.web import Response, anchors, page

LETTERS = {
    "Latin": "etaoinshrdlu  ",
    "Cyrillic": "оеаинтсрвлкм  ",
    "Thai": "านรอกเงมยลวด",
    "Chinese": "的一是不了人我在有他这中",
}


def _is_held(case, cause):
    case.proxy.spring("the guard")
    assert case.crawl() == "held" and cause in case.reports[-1]["detail"], case.reports[-1]


def site_dwindles(case):
    """A case has room for one publish, so the earlier loss is written into the live generation's description."""
    rig = case.rig
    if not (live := live_generation(rig.engine, SITE)):
        case.proxy.spring("no index to lose")
        case.crawl()
        return
    day = datetime.now(UTC).date() - timedelta(days=case.choose(0, 3, 6))
    building.save(rig.engine, msgspec.structs.replace(live, week={day: Size(live.pages + 4, live.characters)}))
    rig.web.update({f"/{n}.html": Response(status=404) for n in case.rng.sample(range(8, 20), 3)})
    _is_held(case, "within a week")
    case.next_run = lambda: case.finish(
        rig.crawler.spawn("crawl", "--json", "--force", stdout=PIPE, stderr=PIPE, text=True)
    )


def site_is_defaced(case):
    rig = case.rig
    if not rig.edition:
        case.proxy.spring("no index to deface")
        case.crawl()
        return
    letters = LETTERS[case.choose(*LETTERS)]
    for path in rig.edition.titles:
        text = "".join(random.Random(path).choices(letters, k=600))
        rig.web[path] = page(f"<p>{COMMON_WORD} {text}</p>{anchors(*rig.edition.titles)}", title=text[:20])
    _is_held(case, "would have other text")
