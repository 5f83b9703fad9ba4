"""An OpenID Connect provider on loopback, which signs whatever claims a test gives it."""

import json
import threading
import time
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT, SECRET = "rulewright", "secret"


def new_key():
    return RSAKey.generate_key(2048, {"kid": "one"})


class Provider(HTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url, self.key, self.codes = f"http://127.0.0.1:{self.server_port}", new_key(), {}
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def approve(self, address, key=None, **claims):
        """What it does once a person has signed in at this address. Gives the address back to the client."""
        asked, now = dict(parse_qsl(urlsplit(address).query)), int(time.time())
        claims = {"iss": self.url, "aud": CLIENT, "iat": now, "exp": now + 60, "nonce": asked["nonce"]} | claims
        code = str(len(self.codes))
        self.codes[code] = asked["code_challenge"], jwt.encode({"alg": "RS256", "kid": "one"}, claims, key or self.key)
        return f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"


class Handler(BaseHTTPRequestHandler):
    def _send(self, value):
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(value).encode())

    def do_GET(self):
        if self.path == "/keys":
            self._send({"keys": [self.server.key.as_dict(private=False)]})
        else:
            paths = {"issuer": "", "authorization_endpoint": "/auth", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self._send({name: self.server.url + path for name, path in paths.items()})

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        challenge, id_token = self.server.codes[form["code"]]
        assert create_s256_code_challenge(form["code_verifier"]) == challenge
        assert self.headers["Authorization"] == f"Basic {b64encode(f'{CLIENT}:{SECRET}'.encode()).decode()}"
        self._send({"access_token": "unused", "token_type": "Bearer", "id_token": id_token})

    def log_message(self, *_):
        pass
