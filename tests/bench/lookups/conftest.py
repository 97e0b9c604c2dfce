import socket

import pytest


@pytest.fixture(autouse=True)
def _loopback_only(monkeypatch):
    """No look-up leaves this machine, whatever a test gets wrong."""
    resolve = socket.getaddrinfo

    def only_loopback(host, *rest, **options):
        assert host == "127.0.0.1", f"a look-up was aimed at {host}"
        return resolve(host, *rest, **options)

    monkeypatch.setattr(socket, "getaddrinfo", only_loopback)
    monkeypatch.setenv("no_proxy", "*")
    monkeypatch.setattr("apizoo.io.web._FIRST_DELAY", 0.0005)
