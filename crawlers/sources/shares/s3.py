"""s3://: Amazon S3, and the servers that speak its protocol."""

from typing import Any

from s3fs import S3FileSystem

from crawlers.sources.shares.connections import Connection, ShareError
from sites.settings.base import secret
from sites.settings.shares import Location
from sites.site import Site
from sites.tls import tls_context


def connect(location: Location, site: Site) -> Connection:
    share = site.share
    tls_context(site.ca_file)  # it names a file that cannot be used
    files = _S3(
        anon=not (share.user or share.aws_login),
        key=share.user,
        secret=secret(share.password_env) if share.password_env else None,
        endpoint_url=share.endpoint,
        client_kwargs={"region_name": share.region, "verify": str(site.ca_file) if site.ca_file else None},
        config_kwargs={"connect_timeout": site.timeout, "read_timeout": site.timeout, "retries": {"max_attempts": 1}},
        default_cache_type="none",
        use_listings_cache=False,
    )
    return files, location.authority + location.path


class _S3(S3FileSystem):
    cachable = False
    retries = 2

    async def _lsdir(self, path: str, *args: Any, **kwargs: Any) -> Any:
        try:
            return await super()._lsdir(path, *args, **kwargs)
        except PermissionError as error:  # the server's own words tell a wrong key from a missing right
            raise ShareError(f"{str(error).rstrip('.')}. Check share.user, its secret key and its rights.") from None
