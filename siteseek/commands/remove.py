from siteseek.terminal import ConfigOption, JsonOption, SiteArgument, show, show_json


def command(site: SiteArgument, config: ConfigOption = None, json: JsonOption = False) -> None:
    """Delete a site's index, store and runs. Its table in the configuration stays."""
    from catalog.engine.connect import connect
    from catalog.index.swap import remove_site
    from sites.config import load_config
    from sites.settings.base import is_name

    settings = load_config(config)
    # The site may be gone from the configuration already. A name such as "*" must not reach the engine.
    deleted = remove_site(connect(settings.engine), site) if is_name(site) else []
    if not deleted:
        settings.site(site)
    if json:
        show_json({"site": site, "deleted": deleted})
    else:
        show(f"Deleted {len(deleted)} indices of {site}.")
        if site in settings.sites:
            show(f"Delete [sites.{site}] from {settings.path} too, or the next crawl brings it back.")
