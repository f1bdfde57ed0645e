import asyncio
import sys

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client
from starlette.testclient import TestClient

from tests.support.meaning import SERVICES, Town, services
from tests.support.serving import bearer, serving, token
from webui.api import assistants
from webui.serving.service import Service

PAY = "https://staff.example/pay"
LIST = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def call(server, *calls):
    """Each tool's structured result, or the text of its error."""

    async def talk():
        async with Client(server) as client:
            return [await client.call_tool(name, arguments) for name, arguments in calls]

    return [result.content[0].text if result.is_error else result.structured_content for result in asyncio.run(talk())]


def test_the_tools_are_read_only(owner):
    tools = asyncio.run(assistants.create_server(Service(owner.path), "default").list_tools())
    assert {tool.name: tool.annotations.read_only_hint for tool in tools} == {"search": True, "read_page": True}


def test_an_assistant_searches_and_reads_in_parts(owner, zoo_web, monkeypatch):
    monkeypatch.setattr(assistants, "PART_CHARACTERS", 25)
    link = f"{zoo_web.url}/files/plan.pdf#page=3"
    found, first, rest = call(
        assistants.create_server(Service(owner.path), "default"),
        ("search", {"query": "tapir"}),
        ("read_page", {"url": link}),
        ("read_page", {"url": link, "start": 25}),
    )
    assert found["hits"][0]["link"] == link and "quokka and tapir" in found["hits"][0]["snippet"]
    assert first["text"] + rest["text"] == "Contents\nHay for each quokka and tapir."
    assert (first["next_start"], rest["next_start"]) == (25, None)


def test_a_question_gets_its_answer_and_each_pages_passage(tmp_path, engine):
    town = Town(tmp_path, engine)
    town.publish(services())
    town.embed()
    server = assistants.create_server(Service(town.path), "default")
    (found,) = call(server, ("search", {"query": "when does the library open?"}))
    assert found["answer"]["text"] == "Central Library opens at 9am on weekdays."
    assert found["hits"][0]["passage"] == SERVICES["library"][1]


def test_without_a_token_hidden_things_answer_as_unknown_ones(owner):
    found, hidden_site, unknown_site, hidden_page, unknown_page = call(
        assistants.create_server(Service(owner.path), "default"),
        ("search", {"query": "wolverine"}),
        *(("search", {"query": "wolverine", "site": site}) for site in ("staff", "nonesuch")),
        *(("read_page", {"url": url}) for url in (PAY, PAY + "-none")),
    )
    assert found["total"] == 0
    assert hidden_site == unknown_site and "no such site" in hidden_site
    assert hidden_page == unknown_page and "no page" in hidden_page


def test_on_standard_input_the_environment_holds_the_token(owner):
    env = owner.env | {"SITESEEK_TOKEN": token("staff")}
    server = StdioServerParameters(command=sys.executable, args=["-m", "siteseek", "mcp"], env=env)
    assert call(server, ("read_page", {"url": PAY}))[0]["text"] == "wolverine quokka"


def test_over_http_each_request_brings_its_own_token(owner):
    owner.env["SITESEEK_TOKEN"] = token("staff")
    with serving(owner, "mcp") as process:

        def search(headers):
            http = httpx2.AsyncClient(headers=headers, trust_env=False)
            server = streamable_http_client(f"{process.url}/mcp", http_client=http)
            return call(server, ("search", {"query": "wolverine"}))[0]

        assert search(bearer("staff"))["total"] == 1
        assert search({})["total"] == 0
        refused = httpx2.post(f"{process.url}/mcp", headers=bearer("staff", lifetime=-600), json=LIST, trust_env=False)
        assert refused.status_code == 401 and "expired" in refused.json()["error"]
        assert "invalid_token" in refused.headers["WWW-Authenticate"]


@pytest.mark.parametrize(("listening_on", "by_other_name"), [("127.0.0.1", 421), ("0.0.0.0", 200)])
def test_only_known_origins_are_answered_on_any_address(owner, set_web, listening_on, by_other_name):
    set_web(public_url="https://example.org/find", allowed_origins=["https://chat.example", "*"])
    service = Service(owner.path)
    with TestClient(assistants.http_app(assistants.create_server(service, "default"), service, listening_on)) as http:

        def status(**headers):
            headers = {"Host": "localhost:8081", "Accept": "application/json, text/event-stream"} | headers
            return http.post("/mcp", json=LIST, headers=headers).status_code

        assert status() == status(Origin="https://example.org") == status(Origin="https://chat.example") == 200
        assert status(Origin="http://rebound.example:8081") == status(Origin="null") == 403
        assert status(Host="machine.example:8081") == by_other_name
