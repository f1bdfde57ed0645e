from datetime import UTC, datetime, timedelta

import pytest

from catalog.history.runs import create_run
from catalog.index import building
from catalog.index.generations import generations_of, live_generation
from catalog.index.swap import rollback
from crawlers.jobs.begin_and_end import carry_out
from pipelines.publishing import release
from tests.support.serving import entry


class Site:
    """Pages are numbers, and time passes when a test says so."""

    def __init__(self, engine):
        self.engine, self.days = engine, 0

    def now(self, zone=UTC):
        return datetime.now(zone) + timedelta(days=self.days)

    def publish(self, numbers, *, force=False, denied=(), words=20):
        pages = [entry(f"https://example.org/{n}", "Page", f"Page {n}" + " word" * words) for n in numbers]
        run = create_run(self.engine, "main", None, kind="import", force=force)

        def excused(key, page):
            return int(page.url.rpartition("/")[2]) in denied

        documents = map(building.document_of, pages)
        carry_out(self.engine, run, lambda lease: release.release(lease, run, documents, [], excused=excused))
        self.run = run
        return run.state

    def kept(self):
        return [generation.pages for generation in generations_of(self.engine, "main")]


@pytest.fixture
def site(siteseek, monkeypatch):
    siteseek.site("https://example.org/")
    site = Site(siteseek.engine)
    monkeypatch.setattr(release, "datetime", site)
    assert site.publish(range(100)) == "published"
    return site


def test_a_decline_is_held_and_its_start_can_be_brought_back(site, siteseek):
    first = live_generation(site.engine, "main")
    for site.days, pages in enumerate((94, 88, 82)):
        assert site.publish(range(pages)) == "published"
    assert site.publish(range(76)) == "held" and "from 100 to 76 pages within a week" in site.run.detail
    assert site.kept() == [76, 82, 88, 100]
    assert siteseek.json("status")[0]["before_decline"] == first.index
    assert "before the decline" in next(row for row in siteseek.run("status").stdout.splitlines() if first.index in row)
    assert rollback(site.engine, "main", first.index).pages == 100
    assert site.publish(range(76)) == "held"


@pytest.mark.parametrize("way", ["force", "force with nothing changed", "publish anyway"])
def test_loss_is_counted_from_the_owners_last_word(site, way):
    site.publish(range(81))
    if way == "publish anyway":
        assert site.publish(range(78)) == "held"
        rollback(site.engine, "main", site.run.generation)
    else:
        site.publish(range(78 if way == "force" else 81), force=True)
    assert 100 in site.kept()
    assert [site.publish(range(pages)) for pages in (68, 58)] == ["published", "held"]


def test_a_loss_and_the_generation_before_it_are_forgotten_after_a_week(site):
    site.publish(range(85))
    site.publish(range(1, 86))
    site.days = 7
    assert site.publish(range(72)) == "held" and site.kept() == [72, 85, 85, 100]
    site.days = 8
    assert site.publish(range(1, 86)) == "unchanged" and site.kept() == [85, 85]
    assert site.publish(range(72)) == "published"


def test_turnover_is_no_decline_and_a_recovery_frees_the_kept_generation(site):
    for first, pages in ((15, 97), (30, 95), (45, 100)):
        assert site.publish(range(first, first + pages)) == "published"
    assert site.kept() == [100, 95]


def test_what_the_owners_rules_take_is_no_decline(site):
    site.publish(range(90))
    assert site.publish(range(45), denied=range(45, 100)) == "published"
    assert site.publish(range(41)) == "published"
    assert site.publish(range(37)) == "held" and "from 50 to 37" in site.run.detail


def test_text_that_dwindles_is_held(site):
    assert [site.publish(range(100), words=words) for words in (15, 11, 7)] == ["published", "published", "held"]
    assert "characters within a week" in site.run.detail and len(site.kept()) == 4
