"""Let a catalog past the server's limit on bodies, and nothing else.

waitress stores a whole body before the application sees it, so the sender is judged as soon as the headers are in.
It has no public hook for that, which is why pyproject.toml holds it to the minor version that this was tested with.
"""

import copy

from waitress.adjustments import Adjustments
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser
from waitress.utilities import Error, RequestEntityTooLarge

from pipelines.portable.container import MAX_FILE_BYTES
from webui.admin.sites.catalogs import UPLOAD_PATHS, may_upload
from webui.serving.service import Service

FORM_BYTES = 2**20  # what a form wraps around the file


class _Unauthorized(Error):
    code, reason = 401, "Unauthorized"


def channel_class(service: Service) -> type[HTTPChannel]:
    class Parser(HTTPRequestParser):
        adj: Adjustments
        error: Error | None
        is_stranger = False

        def parse_header(self, header_plus: bytes) -> None:
            super().parse_header(header_plus)
            if self.command == "POST" and self.path.endswith(UPLOAD_PATHS):
                self.is_stranger = not may_upload(service.config, self.headers)
                if not self.is_stranger:
                    self.adj = copy.copy(self.adj)
                    self.adj.max_request_body_size = MAX_FILE_BYTES + FORM_BYTES

        def received(self, data: bytes) -> int:
            consumed: int = super().received(data)
            if self.is_stranger and isinstance(self.error, RequestEntityTooLarge):
                self.error = _Unauthorized("Log in, or send the import token.")
            return consumed

    class Channel(HTTPChannel):
        parser_class = Parser

    return Channel
