"""Stands for an app that you already have: its own sessions, and a proxy. Run: python3 app.py [PORT [SURFACED_URL]]"""

import html
import json
import secrets
import sys
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.cookies import SimpleCookie
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, urlsplit

PREFIX = "/assistant"
SURFACED = urlsplit(sys.argv[2] if sys.argv[2:] else "http://127.0.0.1:3100").netloc

SIGNED_OUT = """<form method="post" action="/sign-in">
<label>Your name <input name="name" required maxlength="100"></label> <button>Sign in</button></form>"""
SIGNED_IN = f"""<p>Hello, {{name}}. <a href="{PREFIX}/">Open your notes</a></p>
<form method="post" action="/sign-out"><button>Sign out</button></form>"""

sessions: dict[str, str] = {}


class Handler(BaseHTTPRequestHandler):
    def route(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        cookie = SimpleCookie(self.headers.get("Cookie", "")).get("notes_session")
        session = cookie.value if cookie else ""
        user = sessions.get(session)

        if self.path.startswith(f"{PREFIX}/"):
            self.pass_on(body)
        elif self.path == "/whoami":
            # All that forward auth asks of an app.
            self.reply(200 if user else 401, {"Content-Type": "application/json"}, json.dumps({"user": user}))
        elif (self.command, self.path) == ("POST", "/sign-in"):
            # A real app checks a password here.
            session = secrets.token_urlsafe()
            sessions[session] = parse_qs(body.decode()).get("name", [""])[0]
            self.reply(303, {"Location": "/", "Set-Cookie": f"notes_session={session}; HttpOnly; SameSite=Lax"})
        elif (self.command, self.path) == ("POST", "/sign-out"):
            sessions.pop(session, None)
            self.reply(303, {"Location": "/"})
        else:
            page = SIGNED_IN.format(name=html.escape(user)) if user else SIGNED_OUT
            self.reply(200, {"Content-Type": "text/html; charset=utf-8"}, f"<!doctype html><title>Notes</title>{page}")

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = route

    def pass_on(self, body: bytes) -> None:
        """Takes the prefix off, and holds nothing back, since the reply may be an event stream."""
        with closing(HTTPConnection(SURFACED)) as surfaced, suppress(BrokenPipeError, ConnectionResetError):
            surfaced.request(self.command, self.path.removeprefix(PREFIX), body, dict(self.headers))
            response = surfaced.getresponse()
            headers = {name: value for name, value in response.getheaders() if name.lower() != "transfer-encoding"}
            self.reply(response.status, headers)
            while chunk := response.read1():
                self.wfile.write(chunk)

    def reply(self, status: int, headers: dict[str, str], text: str = "") -> None:
        self.send_response_only(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())


server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 8000), Handler)
print(f"listening on http://127.0.0.1:{server.server_port}", file=sys.stderr)
server.serve_forever()
