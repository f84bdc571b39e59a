"""Keeps a connection to public hosts, so that a link or an invited member cannot reach the host's own network."""

import ipaddress
import socket

from connectors.services import ProviderError

NOT_PUBLIC = "it is not a public address"
_WRAPPING_IPV4 = [*map(ipaddress.ip_network, ("::/96", "::ffff:0:0/96", "64:ff9b::/96", "2002::/16", "2001::/32"))]


def is_public(address: str) -> bool:
    ip = ipaddress.ip_address(address.partition("%")[0])
    is_special = ip.is_multicast or ip.is_reserved or getattr(ip, "is_site_local", False)
    return ip.is_global and not is_special and not any(ip in network for network in _WRAPPING_IPV4)


def resolve(host: str, port: int | None) -> list[str]:
    """Return a host's addresses, if all of them are public."""
    addresses = [str(info[4][0]) for info in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    if not all(map(is_public, addresses)):
        raise ProviderError("refused", NOT_PUBLIC)
    return addresses


def check_peer(connection: socket.socket) -> None:
    """Close a connection whose other end is not public. A name may resolve differently the second time."""
    if not is_public(connection.getpeername()[0]):
        connection.close()
        raise ProviderError("refused", NOT_PUBLIC)
