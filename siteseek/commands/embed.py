from typing import Annotated

import typer

from siteseek.terminal import ConfigOption, JsonOption, SitesArgument, show, show_json


def command(
    sites: SitesArgument = None,
    config: ConfigOption = None,
    json: JsonOption = False,
    background: Annotated[bool, typer.Option(hidden=True)] = False,
) -> None:
    """Make the vectors that search by meaning still lacks. `crawl`, `up` and `serve` do this by themselves."""
    import msgspec

    from catalog.engine.connect import connect
    from catalog.index.generations import live_generations
    from catalog.meaning.embedding import progress_of
    from sites.config import load_config
    from sites.errors import ConfigError
    from siteseek.vectors import end_with_server, make_vectors

    if background:
        end_with_server()
    settings = load_config(config)
    names = settings.chosen_sites(sites)
    if not settings.ranking.meaning:
        raise ConfigError("ranking.meaning is false, so no vectors are needed.")
    engine = connect(settings.engine, start=not background)
    make_vectors(engine, settings, names, background=background)
    live = live_generations(engine)
    found = {name: progress for name in names if (progress := progress_of(engine, settings.ranking, live.get(name)))}
    if json:
        return show_json([{"site": name, **msgspec.structs.asdict(progress)} for name, progress in found.items()])
    return show("\n".join(f"{name}: {found.get(name, 'no index yet')}" for name in names))
