"""Tell the owner where the admin pages are and, once, their first password."""

import sys

from sites.config import Config
from sites.errors import SiteseekError
from siteseek.terminal import say
from webui.admin.login.credentials import Vault


def announce_admin(config: Config, url: str) -> None:
    """Output that is not a terminal is someone's log, so it is told only which private file has the password."""
    if not config.admin.enabled:
        return
    vault, line = Vault(config), f"Admin pages: {config.web.public_url or url}/admin/"
    if not config.admin.password:
        say(line)
        return
    try:
        vault.ensure_password()
        password = vault.first_password_file.read_text().strip()
    except FileNotFoundError:
        say(line)
    except (SiteseekError, OSError) as error:
        say(f"{line} is locked. {error}")
    else:
        if sys.stderr.isatty():
            say(f"{line}\nAdmin password: {password}  (shown only now; `siteseek password` makes a new one)")
            vault.first_password_file.unlink(missing_ok=True)
        else:
            say(f"{line} (until the first login, the password is in {vault.first_password_file})")
