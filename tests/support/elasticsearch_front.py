"""A loopback proxy that presents the test engine as Elasticsearch, so that the official client can be tested."""

import json

import urllib3

from tests.support.engines import login_to_forward
from tests.support.web import Response

VENDOR = "application/vnd.elasticsearch+"


def as_elasticsearch(engine_url, authorization=None):
    """A route for a WebSite. With `authorization`, it refuses a request that lacks this header."""
    pool = urllib3.PoolManager(retries=False, maxsize=32)

    def forward(seen):
        if authorization and seen.headers["Authorization"] != authorization:
            return Response(b'{"error": {"type": "security_exception"}}', 401, {"Content-Type": "application/json"})
        sent_as = (seen.headers["Content-Type"] or "application/json").replace(VENDOR, "application/").split(";")[0]
        headers = {"Content-Type": sent_as} | login_to_forward(seen, engine_url)
        reply = pool.request(seen.method, engine_url + seen.path, body=seen.body or None, headers=headers)
        body = json.dumps({"version": {"number": "8.19.0"}}).encode() if seen.path == "/" else reply.data
        # Elasticsearch answers in the media type that was asked for.
        return Response(
            body, reply.status, {"Content-Type": seen.headers["Accept"], "X-Elastic-Product": "Elasticsearch"}
        )

    return forward
