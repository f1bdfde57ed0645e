import pytest

from catalog.index.building import Entry
from pipelines.publishing.guard.loss import sudden_loss


def pages(numbers, characters=100, folder=""):
    return {f"{folder}{n}": Entry(f"/{folder}{n}", "", f"text {n} {characters}", characters, "html") for n in numbers}


@pytest.mark.parametrize(
    ("live", "new", "cause"),
    [
        (pages(range(100)), pages(range(80)), ""),
        (pages(range(100)), pages(range(79)), "21 of 100 pages"),
        (pages(range(12)), pages(range(7)), ""),
        (pages(range(12)), pages(range(6)), "6 of 12 pages"),
        (pages(range(100)), pages(range(50, 300)), "50 of 100 pages"),
        (pages(range(2)), pages([7]), "All 2 pages"),
        (pages(range(2)), {}, "no pages"),
        (pages(range(100)), pages(range(100), folder="moved/"), ""),
        (pages(range(100)), pages(range(100), characters=50), ""),
        (pages(range(100)), pages(range(100), characters=49), "text would shrink"),
        ({}, pages([1]), ""),
    ],
)
def test_what_is_held(live, new, cause):
    found = sudden_loss(live, new, ())
    assert cause in found and bool(found) == bool(cause)


def test_pages_that_the_owner_excludes_are_not_lost():
    assert sudden_loss(pages(range(100)), pages(range(10)), pages(range(10, 100))) == ""
    assert "10 of 20" in sudden_loss(pages(range(100)), pages(range(10)), pages(range(20, 100)))
