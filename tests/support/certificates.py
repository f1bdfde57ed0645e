"""TLS for a test's server."""

import ssl
from datetime import UTC, datetime, timedelta
from ipaddress import ip_address

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat


def self_signed(folder):
    """A server's context for 127.0.0.1. A client trusts it by the file `folder`/certificate.pem."""
    key = ec.generate_private_key(ec.SECP256R1())
    return _server(folder, key, "test", key)


def signed_by_an_authority(folder):
    """The same, but it is trusted by `folder`/authority.pem, which has no key usage."""
    key, signer = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
    is_authority = x509.BasicConstraints(ca=True, path_length=None)
    (folder / "authority.pem").write_bytes(_certificate("authority", signer, "authority", signer, is_authority))
    return _server(folder, key, "authority", signer)


def _certificate(subject, key, issuer, signer, extension):
    names, now = (x509.Name.from_rfc4514_string(f"CN={name}") for name in (issuer, subject)), datetime.now(UTC)
    builder = x509.CertificateBuilder(*names, key.public_key(), 1, now - timedelta(1), now + timedelta(1))
    return builder.add_extension(extension, False).sign(signer, hashes.SHA256()).public_bytes(Encoding.PEM)


def _server(folder, key, issuer, signer):
    address = x509.SubjectAlternativeName([x509.IPAddress(ip_address("127.0.0.1"))])
    (folder / "certificate.pem").write_bytes(_certificate("test", key, issuer, signer, address))
    (folder / "key.pem").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "certificate.pem", folder / "key.pem")
    return context
