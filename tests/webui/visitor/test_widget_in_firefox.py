"""The widget's main tests once more, in Firefox."""

import pytest

from tests.support.browser import firefox
from tests.webui.visitor import test_widget as main
from tests.webui.visitor import test_widget_in_any_page as gallery
from tests.webui.visitor import test_widget_when_things_go_wrong as failures


@pytest.fixture(scope="module")
def browser():
    with firefox() as browser:
        yield browser


test_box = main.test_the_box_suggests_and_leads_to_the_results_page
test_inline = main.test_inline_results_appear_on_a_search_and_survive_a_reload
test_dialog = main.test_the_dialog_works_by_keyboard
test_any_origin = main.test_it_works_when_any_origin_is_allowed
test_member = main.test_a_members_token_is_renewed_reaches_the_page_and_stays_out_of_urls
test_colours = gallery.test_colours_in_the_tag_may_have_any_notation
test_language = failures.test_a_profiles_language_comes_before_the_hosts_and_after_the_tags


@pytest.mark.parametrize("host", ["float", "right to left"])
def test_hosts(tab, embed, host):
    gallery.test_it_fits_and_can_be_read(tab, embed, *gallery.HOSTS[host])
