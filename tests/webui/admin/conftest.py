import pytest

from tests.support.admin import logged_in
from webui.searches.usage import usage_of


@pytest.fixture
def admin(siteseek):
    """A logged-in owner of the installation `siteseek`, which has no sites yet."""
    admin = logged_in(siteseek)
    yield admin
    usage_of(admin.app).writer.finish(60)  # a late entry would make its index again after the clean-up
