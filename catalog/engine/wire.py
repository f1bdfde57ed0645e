"""The two ways in which a request travels: straight over HTTP, or through Elasticsearch's official client.

Either returns the status and the decoded reply, or raises one of the errors here.
"""

import logging
import ssl
from collections.abc import Callable
from typing import Any

import certifi
import msgspec
import urllib3

CONNECTIONS = 16
Send = Callable[[str, str, dict[str, str], bytes | None, float], tuple[int, Any]]


class Untrusted(Exception):
    """The TLS check failed."""


class NoAnswer(Exception):
    """The connection failed, or timed out."""


class NotJson(Exception):
    """The reply says that it is."""


class NotElastic(Exception):
    """The official client does not accept the server."""


def pool_for(url: str, context: ssl.SSLContext | None) -> urllib3.HTTPConnectionPool:
    trusting = {"ssl_context": context, "ca_certs": certifi.where()} if context else {}
    return urllib3.connection_from_url(url, maxsize=CONNECTIONS, block=True, retries=False, **trusting)


def straight(pool: urllib3.HTTPConnectionPool, url: str) -> Send:
    """The official client's transport takes a quarter more for a request, and a fifth of a second to load."""
    folder = urllib3.util.parse_url(url).path or ""

    def send(method: str, target: str, headers: dict[str, str], body: bytes | None, wait: float) -> tuple[int, Any]:
        try:
            reply = pool.urlopen(method, folder + target, body, pool.headers | headers, redirect=False, timeout=wait)  # type: ignore[operator]
            is_json = reply.data and "json" in reply.headers.get("content-type", "")
            return reply.status, msgspec.json.decode(reply.data) if is_json else reply.data.decode(errors="replace")
        except urllib3.exceptions.SSLError as error:
            raise Untrusted(error) from None
        except urllib3.exceptions.HTTPError as error:
            raise NoAnswer(type(error).__name__) from None
        except msgspec.DecodeError:
            raise NotJson from None

    return send


def official(url: str, context: ssl.SSLContext | None) -> Send:
    import elasticsearch  # slow to load, and it refuses OpenSearch
    from elastic_transport import JsonSerializer, SerializationError, TlsError, TransportError
    from elastic_transport.client_utils import url_to_node_config

    class FastJson(JsonSerializer):
        def json_loads(self, data: bytes) -> Any:
            return msgspec.json.decode(data)

    logging.getLogger("elastic_transport").setLevel(logging.ERROR)  # or each failure is logged too, with a trace
    node = url_to_node_config(url, use_default_ports_for_scheme=True)
    node = node.replace(connections_per_node=CONNECTIONS, ssl_context=context)
    client = elasticsearch.Elasticsearch([node], serializer=FastJson(), max_retries=0)

    def send(method: str, target: str, headers: dict[str, str], body: bytes | None, wait: float) -> tuple[int, Any]:
        try:
            reply = client.options(request_timeout=wait).perform_request(method, target, headers=headers, body=body)
        except elasticsearch.UnsupportedProductError:
            raise NotElastic from None
        except elasticsearch.ApiError as error:
            return error.meta.status, error.body
        except TlsError as error:
            raise Untrusted(error.message) from None
        except SerializationError:
            raise NotJson from None
        except TransportError as error:
            raise NoAnswer(type(error).__name__) from None
        return reply.meta.status, reply.body

    return send
