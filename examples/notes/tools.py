"""Private notes as three HTTP tools. Run: NOTES_SECRET=... python3 tools.py [PORT]"""

import base64
import hmac
import json
import os
import sqlite3
import sys
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

SECRET = base64.b64decode(os.environ["NOTES_SECRET"].removeprefix("whsec_"))

database = sqlite3.connect("notes.db", isolation_level=None)
database.row_factory = sqlite3.Row
database.create_function("fold", 1, str.casefold)
database.execute("CREATE TABLE IF NOT EXISTS notes (id TEXT PRIMARY KEY, tenant TEXT, user TEXT, text TEXT)")

MINE = "SELECT id, text FROM notes WHERE tenant = :tenant AND user = :user"


def find_notes(call: dict) -> list[dict]:
    found = database.execute(f"{MINE} AND instr(fold(text), fold(:text)) ORDER BY id DESC", {"text": "", **call})
    return [dict(note) for note in found]


def get_note(call: dict) -> dict:
    return dict(database.execute(f"{MINE} AND id = :id", call).fetchone() or {})


def add_note(call: dict) -> dict:
    # The idempotency key is the note's id, so a repeated call saves nothing twice.
    database.execute("INSERT OR IGNORE INTO notes VALUES (:key, :tenant, :user, :text)", call)
    return {"id": call["key"]}


TOOLS = {"/find_notes": find_notes, "/get_note": get_note, "/add_note": add_note}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        if not self.is_signed(body):
            return self.send_error(401)
        if self.path not in TOOLS:
            return self.send_error(404)

        request = json.loads(body)
        # The agent writes the arguments and Surfaced writes the context, so the context comes last.
        call = {**request["arguments"], **request["context"], "key": self.headers["Idempotency-Key"]}
        result = TOOLS[self.path](call)

        self.send_response(200 if result else 204)
        self.send_header("Content-Type", "application/json")
        self.end_headers()
        if result:
            self.wfile.write(json.dumps(result).encode())

    def is_signed(self, body: bytes) -> bool:
        """Without this check, anyone who can reach the port could name any owner."""
        message_id, sent = self.headers.get("webhook-id", ""), self.headers.get("webhook-timestamp", "")
        digest = hmac.digest(SECRET, f"{message_id}.{sent}.".encode() + body, "sha256")
        given = self.headers.get("webhook-signature", "").encode()
        return hmac.compare_digest(given, b"v1," + base64.b64encode(digest)) and abs(time.time() - int(sent)) < 300


server = HTTPServer(("127.0.0.1", int(sys.argv[1]) if sys.argv[1:] else 9000), Handler)
print(f"listening on http://127.0.0.1:{server.server_port}", file=sys.stderr)
server.serve_forever()
