"""An OpenID Connect issuer on loopback."""

import contextlib
import time

import jwt
from cryptography.hazmat.primitives.asymmetric import ec, rsa
from jwt.algorithms import get_default_algorithms
from starlette.applications import Starlette
from starlette.responses import JSONResponse
from starlette.routing import Route

from tests.server.serving import listening

KEYS = {
    "old": ("RS256", rsa.generate_private_key(65537, 2048)),
    "new": ("ES256", ec.generate_private_key(ec.SECP256R1())),
    "stranger": ("ES256", ec.generate_private_key(ec.SECP256R1())),
}


class Issuer:
    def __init__(self):
        self.url, self.published, self.fetches, self.status = "", ["old"], 0, 200

    async def answer(self, request):
        if request.url.path == "/.well-known/openid-configuration":
            return JSONResponse({"issuer": self.url, "jwks_uri": f"{self.url}/keys"}, self.status)
        self.fetches += 1
        return JSONResponse({"keys": [self._public(name) for name in self.published]})

    def _public(self, name):
        algorithm, key = KEYS[name]
        return get_default_algorithms()[algorithm].to_jwk(key.public_key(), True) | {"kid": name}

    def claims(self, **claims):
        usual = {"iss": self.url, "aud": "us", "sub": "alice", "exp": time.time() + 600}
        return {name: value for name, value in (usual | claims).items() if value is not None}

    def sign(self, key="old", kid=None, **claims):
        algorithm, private = KEYS[key]
        return jwt.encode(self.claims(**claims), private, algorithm, {"kid": kid or key})


@contextlib.asynccontextmanager
async def local_issuer():
    issuer = Issuer()
    async with listening(Starlette(routes=[Route("/{path:path}", issuer.answer)])) as issuer.url:
        yield issuer
