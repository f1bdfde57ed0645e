"""siteseek mcp"""

import importlib.util
from typing import Annotated

import typer

from sites.errors import ConfigError
from siteseek.terminal import ConfigOption, say


def command(
    profile: Annotated[str, typer.Option(help="The search profile whose sites are offered.")] = "default",
    port: Annotated[int | None, typer.Option(min=0, max=65535, help="Serve HTTP, not standard input.")] = None,
    host: Annotated[str, typer.Option(help="The address to listen on, with --port.")] = "127.0.0.1",
    config: ConfigOption = None,
) -> None:
    """Offer search and the text of pages to AI assistants, over the Model Context Protocol."""
    if not importlib.util.find_spec("mcp"):
        raise ConfigError('This command needs the MCP SDK. Install Siteseek with the extra "mcp": docs/installing.md.')

    from catalog.engine.ports import announce_port
    from sites.settings.web import DEFAULT_PROFILE
    from webui.api import assistants
    from webui.identity.tokens import token_secret
    from webui.serving import server
    from webui.serving.service import Service

    token_secret()
    service, profile = Service(config), profile.lower()
    web = service.config.web
    if profile not in (known := sorted({DEFAULT_PROFILE, *web.profiles})):
        raise ConfigError(f'{service.config.path} has no profile "{profile}". Its profiles are: {", ".join(known)}.')
    tools = assistants.create_server(service, profile)
    if port is None:
        return tools.run()
    listener = server.listen(host, port)
    say(f"MCP server: {server.url_of(listener)}/mcp")
    with announce_port(listener.getsockname()[1]):
        return assistants.serve_http(tools, listener, service)
