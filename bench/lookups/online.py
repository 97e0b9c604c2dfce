"""The services that the user asked for, and when their word is believed."""

import logging

from bench.lookups.client import LookupClient, NoAnswerError
from bench.lookups.protocols import SERVICES, Service

logger = logging.getLogger(__name__)

_MOST_FAILURES = 3  # in a row


class ServiceConnection:
    """Asks one service for each name once, and gives up on a service that keeps failing."""

    def __init__(self, service: Service, url: str) -> None:
        self._service = service
        self._client = LookupClient(url)
        self.host = self._client.host
        self._replies: dict[str, bool | None] = {}
        self._is_believed = False
        self._failures = 0

    def exists(self, name: str) -> bool | None:
        """None, with a warning, where the look-up fails."""
        if name not in self._replies and self._failures < _MOST_FAILURES:
            try:
                self._replies[name], self._failures = self._ask(name), 0
            except NoAnswerError as error:
                self._replies[name] = None
                self._failures += 1
                rest = " It will not be asked again." if self._failures >= _MOST_FAILURES else ""
                logger.warning(
                    "%s could not be looked up, which proves nothing: %s %s.%s", name, self.host, error, rest
                )
        return self._replies.get(name)

    def _ask(self, name: str) -> bool:
        ask, surely_has = self._service.ask, self._service.surely_has
        if ask(self._client, name):
            return True
        # A wrong address, a private index and a proxy that wants a login all deny everything.
        self._is_believed = self._is_believed or any(ask(self._client, each) for each in surely_has)
        if not self._is_believed:
            raise NoAnswerError(f"does not show even {surely_has[0]}; check its address")
        return False


def connect(look_up: bool, index_url: str | None, hub_url: str | None) -> dict[str, ServiceConnection]:
    """Those whose address is given; with `look_up`, also the others, at their public addresses. Nothing is sent yet."""
    urls = {name: index_url if name == "index" else hub_url for name in SERVICES}
    return {
        name: ServiceConnection(SERVICES[name], SERVICES[name].url if url is None else url)
        for name, url in urls.items()
        if look_up or url is not None
    }
