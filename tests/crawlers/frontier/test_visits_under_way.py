import asyncio

import pytest

from crawlers.frontier.visits import Visit
from crawlers.frontier.waiting import Frontier
from sites.site import Site


def batches(**settings):
    async def sizes():
        frontier, taken = Frontier(Site(start="https://a.example/", concurrency=8, **settings)), []
        for number in range(1000):
            frontier.offer(Visit(f"https://a.example/{number}", str(number)))
        while visits := await frontier.take():
            taken.append(len(visits))
            for visit in visits:
                frontier.finish(visit, fruitful=True, is_page=True)
        return taken

    return asyncio.run(sizes())


def test_without_pauses_they_grow_in_number_up_to_a_limit():
    sizes = batches(delay=0)
    assert (sizes[:3], max(sizes), sum(sizes)) == ([32, 32, 32], 96, 1000)


@pytest.mark.parametrize("settings", [{}, {"delay": 0.5}])
def test_with_pauses_they_stay_few(settings):
    assert max(batches(**settings)) == 32


def test_they_never_pass_max_pages():
    assert sum(batches(delay=0, max_pages=500)) == 500
