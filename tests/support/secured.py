"""One broker with the authorizer and a listener for each way to sign in. Every credential is made here."""

import argparse
import base64
import itertools
import json
import secrets
import subprocess
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import trustme
from confluent_kafka.admin import (
    AclBinding,
    AclBindingFilter,
    AclOperation,
    AclPermissionType,
    ResourcePatternType,
    ResourceType,
)
from cryptography.hazmat.primitives import serialization

from support.kafka import local_cluster, wait_for
from toolscreen.broker import free_port

ACLS = Path(__file__).parents[2] / "deploy" / "acls.sh"
# Each user's role, as deploy/acls.sh takes it.
ROLES = {
    "admin": "admin",
    "worker": "worker:support",
    "publisher": "publisher",
    "agent": "agent",
    "helpdesk": "agent:support",
    "reviewer": "reviewer",
    "recorder": "recorder",
    "auditor": "auditor",
}
_LISTENERS = {"TLS": "SSL", "MTLS": "SSL", "SASL": "SASL_SSL", "CLEAR": "SASL_PLAINTEXT", "BRIEF": "SASL_SSL"}
BRIEF_SESSION_S = 2  # the listener BRIEF then ends a connection, as brokers do when a token expires
_MODULES = "org.apache.kafka.common.security"


class SecuredBroker:
    """`cluster.bootstrap` is a plain listener for the tests' own client, which may do anything."""

    def __init__(self, folder):
        self.folder = folder
        self.passwords = {user: secrets.token_hex(12) for user in ROLES}
        self.ports = {name: free_port() for name in _LISTENERS}
        self.authority = trustme.CA()
        self.ca_file = folder / "ca.pem"
        self.authority.cert_pem.write_to_path(self.ca_file)
        self.tokens = TokenEndpoint(self.passwords)
        scram = [
            f"--add-scram=SCRAM-SHA-{bits}=[name={user},password={password}]"
            for bits in (256, 512)
            for user, password in self.passwords.items()
        ]
        self.cluster = local_cluster(folder / "kafka", properties=self._properties, format_arguments=scram)

    def settings(self, way, user):
        """The settings with which this user signs in this way."""
        listener = {"tls": "TLS", "mtls": "MTLS", "clear": "CLEAR", "brief": "BRIEF"}.get(way, "SASL")
        values = {"broker": f"127.0.0.1:{self.ports[listener]}"} | ({} if way == "clear" else {"tls_ca": self.ca_file})
        if way == "mtls":
            values["tls_cert"] = self.certificate(user)
        elif way != "tls":
            mechanism = {"clear": "SCRAM-SHA-256", "brief": "OAUTHBEARER"}.get(way, way)
            values |= {"sasl_mechanism": mechanism, "sasl_username": user, "sasl_password": self.passwords[user]}
            if mechanism == "OAUTHBEARER":
                values |= {"oauth_token_url": self.tokens.url, "oauth_scope": "kafka"}
        return values

    def certificate(self, name, authority=None, password=None):
        """A PEM file with a new key and its certificate."""
        leaf = (authority or self.authority).issue_cert("127.0.0.1", common_name=name)
        lock = serialization.BestAvailableEncryption(password.encode()) if password else serialization.NoEncryption()
        key = serialization.load_pem_private_key(leaf.private_key_pem.bytes(), None)
        pem = key.private_bytes(serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, lock)
        path = self.folder / f"{name}-{secrets.token_hex(4)}.pem"
        path.write_bytes(pem + leaf.cert_chain_pems[0].bytes())
        return path

    def _properties(self, _node, defaults):
        addresses = "".join(f",{name}://127.0.0.1:{port}" for name, port in self.ports.items())
        protocols = "".join(f",{name}:{protocol}" for name, protocol in _LISTENERS.items())
        users = " ".join(f'user_{user}="{password}"' for user, password in self.passwords.items())
        scram = f"{_MODULES}.scram.ScramLoginModule required;"
        oauth = f'{_MODULES}.oauthbearer.OAuthBearerLoginModule required unsecuredLoginStringClaim_sub="broker";'
        return {
            "listeners": defaults["listeners"] + addresses,
            "advertised.listeners": defaults["advertised.listeners"] + addresses,
            "listener.security.protocol.map": defaults["listener.security.protocol.map"] + protocols,
            "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
            "super.users": "User:ANONYMOUS",
            "num.network.threads": "1",
            "ssl.keystore.type": "PEM",
            "ssl.keystore.location": str(self.certificate("broker")),
            "ssl.truststore.type": "PEM",
            "ssl.truststore.location": str(self.ca_file),
            "ssl.principal.mapping.rules": "RULE:.*CN=([^,]*).*/$1/",
            "listener.name.mtls.ssl.client.auth": "required",
            "listener.name.sasl.sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-256,SCRAM-SHA-512,OAUTHBEARER",
            "listener.name.sasl.plain.sasl.jaas.config": f"{_MODULES}.plain.PlainLoginModule required {users};",
            "listener.name.sasl.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.sasl.scram-sha-512.sasl.jaas.config": scram,
            "listener.name.sasl.oauthbearer.sasl.jaas.config": oauth,
            "listener.name.clear.sasl.enabled.mechanisms": "SCRAM-SHA-256",
            "listener.name.clear.scram-sha-256.sasl.jaas.config": scram,
            "listener.name.brief.sasl.enabled.mechanisms": "OAUTHBEARER",
            "listener.name.brief.oauthbearer.sasl.jaas.config": oauth,
            "listener.name.brief.oauthbearer.connections.max.reauth.ms": str(BRIEF_SESSION_S * 1000),
        }


def token(user, lifetime_s=3600):
    """An unsigned JWT, whose subject and expiry Kafka's default validator checks."""
    parts = [{"alg": "none"}, {"sub": user, "iat": time.time() - 7200, "exp": time.time() + lifetime_s}]
    return "".join(base64.urlsafe_b64encode(json.dumps(part).encode()).decode().rstrip("=") + "." for part in parts)


class TokenEndpoint(ThreadingHTTPServer):
    """OAuth's client credentials grant."""

    def __init__(self, passwords):
        super().__init__(("127.0.0.1", 0), _Grant)
        self.passwords, self.lifetime_s, self.issued = passwords, 3600, []
        self.url = f"http://127.0.0.1:{self.server_port}/token"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Grant(BaseHTTPRequestHandler):
    def do_POST(self):
        form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
        user, _, password = base64.b64decode(self.headers["Authorization"].split()[1]).decode().partition(":")
        server = self.server
        granted = server.passwords.get(user) == password and form == {
            "grant_type": ["client_credentials"],
            "scope": ["kafka"],
        }
        self.send_response(200 if granted else 401)
        self.end_headers()
        if granted:
            server.issued.append(token(user, server.lifetime_s))
            self.wfile.write(json.dumps({"access_token": server.issued[-1], "expires_in": server.lifetime_s}).encode())

    def log_message(self, *_):
        pass


def bindings(role, principal, env):
    """What deploy/acls.sh asks of kafka-acls.sh, which the broker's jars do not include."""
    parser = argparse.ArgumentParser(allow_abbrev=False)
    parser.add_argument("--add", action="store_true", required=True)
    parser.add_argument("--allow-principal", required=True)
    parser.add_argument("--resource-pattern-type", default="literal")
    kinds = ("topic", "group", "transactional_id")
    for name in ("operation", *kinds):
        parser.add_argument(f"--{name.replace('_', '-')}", action="append", default=[])
    calls = subprocess.check_output([ACLS, role, principal], env=env | {"KAFKA_ACLS": "echo"}, text=True)
    for call in (parser.parse_args(line.split()) for line in calls.splitlines()):
        resources = [(kind.upper(), name) for kind in kinds for name in getattr(call, kind)]
        for (kind, name), operation in itertools.product(resources, call.operation):
            yield AclBinding(
                ResourceType[kind],
                name,
                ResourcePatternType[call.resource_pattern_type.upper()],
                call.allow_principal,
                "*",
                AclOperation[operation.replace("Configs", "_Configs").upper()],
                AclPermissionType.ALLOW,
            )


def apply_acls(kafka, roles=ROLES):
    """Gives each user its role on this test's topics."""
    wanted = {one for user, role in roles.items() for one in bindings(role, f"User:{user}", kafka.env())}
    for created in kafka.admin.create_acls(list(wanted)).values():
        created.result()
    anything = AclBindingFilter(
        ResourceType.ANY, None, ResourcePatternType.ANY, None, None, AclOperation.ANY, AclPermissionType.ANY
    )
    wait_for(lambda: wanted <= set(kafka.admin.describe_acls(anything).result()))
