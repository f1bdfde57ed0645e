"""Change siteseek.toml as its owner would: comments stay, and a reader sees the old file or the new, never a part."""

from sites.editing.adding import add_site, add_sites
from sites.editing.saving import edit_config

__all__ = ["add_site", "add_sites", "edit_config"]
