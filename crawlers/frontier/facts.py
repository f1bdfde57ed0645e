"""What one worker of a crew learns about a site, and the others must know before they follow its links."""

from collections.abc import Callable, Sequence


class Facts:
    """On one machine nothing is forwarded, and nothing arrives."""

    def __init__(self) -> None:
        self.forward: Callable[[str, tuple[str, ...]], None] | None = None
        self._listeners: dict[str, Callable[..., object]] = {}

    def listen(self, topic: str, listener: Callable[..., object]) -> None:
        self._listeners[topic] = listener

    def share(self, topic: str, *values: str) -> None:
        if self.forward:
            self.forward(topic, values)

    def receive(self, topic: str, values: Sequence[str]) -> None:
        self._listeners[topic](*values)
