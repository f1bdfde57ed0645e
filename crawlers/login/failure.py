"""How a login fails."""

from sites.errors import SiteseekError


class LoginFailed(SiteseekError):
    """URLs in the message have no query, which may hold a ticket."""

    def __init__(self, step: str, cause: str, *, passing: bool = False) -> None:
        super().__init__(f"The login failed while {step}: {cause}")
        self.passing = passing
