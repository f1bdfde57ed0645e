"""Try the provider as far as is possible without a person, for `siteseek check`."""

import secrets
from urllib.parse import parse_qsl, urlsplit

from sites.config import Config
from webui.identity.sso.provider import Provider, ProviderError

_NEEDS_A_PERSON = ("", "login_required", "interaction_required", "consent_required", "account_selection_required")


def try_provider(config: Config) -> tuple[bool, str]:
    """Whether all is well, and what to tell the owner. Raises SiteseekError if nobody could sign in."""
    provider, web = Provider(config.sso), config.web
    back = f"{web.public_url or f'http://{web.host}:{web.port}'}/sso/callback"
    provider.keys()
    try:
        provider.finish(back, secrets.token_urlsafe(), secrets.token_urlsafe(48), "none")
    except ProviderError as error:
        if error.code in ("", "invalid_client", "unauthorized_client"):  # any other is about the code
            raise
    reply = provider.try_request(back)
    answer = dict(parse_qsl(urlsplit(reply.headers.get("Location", "")).query))
    if reply.status_code >= 400 or answer.get("error") == "redirect_uri_mismatch":
        problem = f"The provider answers {reply.status_code} to a sign-in. Register the redirect URI {back} there"
        if web.public_url:
            raise ProviderError(f"{problem}.")
        return False, f"{problem}, or set web.public_url if visitors use another address."
    if answer.get("error", "") not in _NEEDS_A_PERSON:
        cause = f"{answer['error']} {answer.get('error_description', '')}".strip()[:300]
        raise ProviderError(f"The provider refuses a sign-in: {cause!r}. Check the client there, and sso.scopes.")
    return True, f"{config.sso.issuer} takes sign-ins for {back}, with the scopes {', '.join(provider.scopes)}."
