import socket
import ssl
from datetime import timedelta
from email.utils import format_datetime

import pytest
import trustme
from django.utils import timezone

from approvals.outbox import transport
from tests.approvals.outbox.receivers import Receiver, status


def post(url):
    return transport.post(url, b"{}", {})


@pytest.fixture
def lookups(monkeypatch):
    """Every name is loopback, and no resolver is asked."""
    asked = []

    def resolve(host, *_, **__):
        asked.append(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", ("127.0.0.1", 0))]

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    return asked


@pytest.mark.parametrize("host", ["127.0.0.1", "[::ffff:127.0.0.1]", "2130706433"])
def test_loopback_is_refused_before_connecting(receiver, settings, host):
    settings.WEBHOOK_NETWORKS = []
    assert "RULEWRIGHT_WEBHOOK_NETWORKS" in post(f"http://{host}:{receiver.port}/").answer
    assert receiver.connections == 0


def test_a_name_is_looked_up_once_and_judged_by_its_address(receiver, settings, lookups):
    url = f"http://hooks.test:{receiver.port}/a?b=c"
    assert post(url).status == "sent"
    assert lookups == ["hooks.test"]
    assert (receiver.got[0].headers["Host"], receiver.got[0].path) == (f"hooks.test:{receiver.port}", "/a?b=c")
    settings.WEBHOOK_NETWORKS = []
    assert "not a public address" in post(url).answer
    assert receiver.connections == 1


def test_neither_a_proxy_nor_a_redirect_takes_it_elsewhere(receiver, monkeypatch):
    with Receiver() as elsewhere:
        for name in ("http_proxy", "HTTP_PROXY", "all_proxy"):
            monkeypatch.setenv(name, f"http://127.0.0.1:{elsewhere.port}")
        for name in ("no_proxy", "NO_PROXY"):
            monkeypatch.delenv(name, raising=False)
        receiver.reply = status(307, Location=elsewhere.url)
        outcome = post(receiver.url)
    assert (outcome.status, len(receiver.got), elsewhere.connections) == ("pending", 1, 0)
    assert "Redirects are not followed" in outcome.answer


@pytest.mark.parametrize(
    ("start", "piece", "pause", "answer"),
    [
        (b"HTTP/1.1 200 OK\r\nX: ", b"x", 0.02, "No answer within"),
        (b"HTTP/1.1 200 OK\r\nX: ", b"x" * 65536, 0, "not valid HTTP"),
        (b"HTTP/1.1 200 OK\r\n\r\n", b"x" * 65536, 0, "200 OK"),
    ],
    ids=["dripping", "endless headers", "endless body"],
)
def test_an_endless_reply_is_cut_short(receiver, monkeypatch, start, piece, pause, answer):
    def reply(handler):
        handler.wfile.write(start)
        while not receiver.closing.wait(pause):
            handler.wfile.write(piece)

    receiver.reply = reply
    if pause:
        monkeypatch.setattr(transport, "TOTAL_SECONDS", 0.3)
    assert answer in post(receiver.url).answer


def test_the_certificate_must_be_trusted_and_for_the_name(receiver, lookups, monkeypatch):
    authority, tls, trusting = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ssl.create_default_context()
    authority.issue_cert("hooks.test").configure_cert(tls)
    authority.configure_trust(trusting)
    with Receiver(tls) as secure:
        assert "not trusted" in post(f"https://hooks.test:{secure.port}/").answer
        monkeypatch.setattr(transport, "_tls", lambda: trusting)
        assert "mismatch" in post(f"https://other.test:{secure.port}/").answer
        assert post(f"https://hooks.test:{secure.port}/").status == "sent"
    assert len(secure.got) == 1


def test_retry_after_in_each_form():
    seconds = {"120": 120, "": 0, "soon": 0, "-5": 0, "9" * 400: 86400, "Sun Nov  6 08:49:37 1994": 0}
    seconds |= {"0.25": 0.25, "64.57": 64.57, ".5": 0.5, "nan": 0, "1.2.3": 0}
    assert {header: transport.retry_after(header).total_seconds() for header in seconds} == seconds
    in_an_hour = format_datetime(timezone.now() + timedelta(hours=1), usegmt=True)
    assert transport.retry_after(in_an_hour).total_seconds() == pytest.approx(3600, abs=60)
