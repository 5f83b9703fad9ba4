"""Which addresses a webhook may go to. Nothing here touches the network."""

from collections.abc import Iterable
from ipaddress import IPv4Address, IPv4Network, IPv6Network, ip_address, ip_network

type Network = IPv4Network | IPv6Network

# IPv6 addresses that stand for the IPv4 address in their last 32 bits: mapped ones, and NAT64.
_WRAPPERS = [ip_network("::ffff:0:0/96"), ip_network("64:ff9b::/96")]
_IPV6_UNICAST = ip_network("2000::/3")
# What `is_global` lets through, in some or all releases of Python.
_SPECIAL = [
    ip_network("192.0.0.0/24"),  # protocol assignments
    ip_network("192.88.99.0/24"),  # 6to4 relays
    ip_network("168.63.129.16/32"),  # Azure's host services
    ip_network("224.0.0.0/4"),  # multicast
    ip_network("2001::/23"),  # protocol assignments, with Teredo
    ip_network("2002::/16"),  # 6to4
    ip_network("3fff::/20"),  # documentation
]


def is_permitted(text: str, allowed: Iterable[Network] = ()) -> bool:
    """Whether an IP address is public, or in one of the allowed networks."""
    address = ip_address(text)
    if any(address in wrapper for wrapper in _WRAPPERS):
        address = IPv4Address(address.packed[-4:])
    if any(address in network for network in allowed):
        return True
    if address.version == 6 and address not in _IPV6_UNICAST:
        return False
    return address.is_global and not any(address in network for network in _SPECIAL)


def refusal(address: str) -> str:
    return f"{address} is not a public address. The operator can allow it in RULEWRIGHT_WEBHOOK_NETWORKS."
