"""The classification alone: nothing here connects or looks up."""

from ipaddress import IPv4Address, ip_network

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from approvals.outbox.addresses import is_permitted

REFUSED = """
0.0.0.0 0.1.2.3 10.0.0.1 100.64.0.1 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254 172.16.0.1 172.31.255.255
192.0.0.192 192.0.2.1 192.88.99.1 192.168.1.1 198.18.0.1 203.0.113.1 224.0.0.1 239.1.1.1 240.0.0.1 255.255.255.255
:: ::1 ::8.8.8.8 ::ffff:127.0.0.1 ::ffff:a00:1 ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1 2001:db8::1
2002:7f00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 ff0e::1
"""


@pytest.mark.parametrize("address", REFUSED.split())
def test_what_is_not_public_is_refused(address):
    assert not is_permitted(address)


@pytest.mark.parametrize("address", ["8.8.8.8", "172.32.0.1", "2606:4700::1111", "::ffff:8.8.8.8", "64:ff9b::808:808"])
def test_what_is_public_is_permitted(address):
    assert is_permitted(address)


def test_an_allowed_network_opens_only_itself():
    allowed = [ip_network("10.1.0.0/16"), ip_network("::1")]
    assert all(is_permitted(each, allowed) for each in ("10.1.2.3", "::ffff:10.1.2.3", "::1"))
    assert not any(is_permitted(each, allowed) for each in ("10.2.0.1", "127.0.0.1", "169.254.169.254"))


@settings(derandomize=True, deadline=None)
@given(st.ip_addresses(v=4))
def test_wrapping_in_ipv6_changes_nothing(address: IPv4Address):
    assert is_permitted(str(address)) == is_permitted(f"::ffff:{address}") == is_permitted(f"64:ff9b::{address}")
