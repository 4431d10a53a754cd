import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest


@pytest.fixture
def new_user(tmp_path, monkeypatch):
    """From here on, a user who has no cache and has allowed nothing."""
    monkeypatch.setenv("BIAS_WORKBENCH_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("BIAS_WORKBENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def empty_hub(monkeypatch):
    """A Hub on loopback that has nothing, for child processes. Gives the paths that were asked of it."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(404)
            self.send_header("X-Error-Code", "RepoNotFound")
            self.send_header("Content-Length", "0")
            self.end_headers()

        do_HEAD = do_POST = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        monkeypatch.setenv("HF_ENDPOINT", f"http://127.0.0.1:{server.server_port}")
        yield asked
        server.shutdown()
