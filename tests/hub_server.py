"""A model hub on the loopback interface, which can drop a download, or serve weights by Xet."""

import hashlib
import json
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

_CHUNK = 2**16  # Bytes in one of Xet's chunks.


def files_of(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


class Hub(ThreadingHTTPServer):
    def __init__(self, repositories):
        """`repositories` maps each id to its files' names and contents."""
        super().__init__(("127.0.0.1", 0), _Handler)
        self.repositories = repositories
        self.dropping = self.stalling = False  # At 60% of the weights.
        self.fetched = []
        self.asked = []  # The path of every request.
        self.refusals = {}  # The status for each path that contains the key. None never answers.
        self.closed = threading.Event()
        self.by_xet = False
        self.xet_files = {}  # Contents by hash.
        self.address = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def environment(self, home):
        return {
            "HF_ENDPOINT": self.address,
            "HF_HUB_OFFLINE": "0",
            "HF_HOME": str(home),
            "HF_HUB_CACHE": str(home / "hub"),
            "HF_HUB_DISABLE_XET": "0" if self.by_xet else "1",
            "NO_PROXY": "127.0.0.1",
            "no_proxy": "127.0.0.1",
        }

    def serve_this_process(self, monkeypatch, home):
        """The hub client has read the environment already."""
        from huggingface_hub import constants

        files = self.address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "ENDPOINT", self.address)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", files)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(home / "hub"))

    def close(self):
        self.stalling = False
        self.closed.set()
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        self.do_GET()

    def do_GET(self):
        self.server.asked.append(self.path)
        for part, status in self.server.refusals.items():
            if part in self.path:
                return self._answer(status, b"") if status else self.server.closed.wait()
        path = self.path.split("?")[0].removeprefix("/api/models").split("/")[1:]
        if path[0] == "xet":
            return self._serve_xet(path[1:])
        files = self.server.repositories.get("/".join(path[:2]))
        if files is None:
            return self._answer(403, b"")
        if path[2] == "tree":
            tree = [
                {"type": "file", "path": name, "size": len(data), "oid": "0"} for name, data in files.items()
            ]
            return self._answer(200, json.dumps(tree).encode())
        name = path[-1]
        if self.command == "GET":
            self.server.fetched.append(name)
        weights, headers = name.endswith(".safetensors"), {}
        if weights and self.server.by_xet:
            key = hashlib.sha256(files[name]).hexdigest()
            self.server.xet_files[key] = files[name]
            headers = {"X-Xet-Hash": key, "X-Xet-Refresh-Route": f"{self.server.address}/xet/token"}
        return self._answer(200, files[name], weights, headers)

    def _serve_xet(self, path):
        """The least of huggingface.co/docs/xet/download-protocol: each file is one uncompressed xorb."""
        address = f"{self.server.address}/xet"
        if path == ["token"]:
            access = {"Cas-Url": address, "Access-Token": "none", "Token-Expiration": str(2**32)}
            return self._answer(200, b"{}", headers={f"X-Xet-{name}": each for name, each in access.items()})
        key = path[-1]
        if path[0] not in ("v1", "xorb") or key not in self.server.xet_files:
            return self._answer(404, b"")
        data = self.server.xet_files[key]
        chunks = [data[start : start + _CHUNK] for start in range(0, len(data), _CHUNK)]
        # A chunk's header is a version and a size, then a compression scheme and a size.
        xorb = b"".join((b"\0" + len(chunk).to_bytes(3, "little")) * 2 + chunk for chunk in chunks)
        if path[0] == "xorb":
            return self._answer(206, xorb)
        if not self.headers.get("Range", "bytes=0-").startswith("bytes=0-"):
            return self._answer(416, b"")
        whole, url = {"start": 0, "end": len(chunks)}, f"{address}/xorb/{key}"
        plan = {
            "offset_into_first_range": 0,
            "terms": [{"hash": key, "unpacked_length": len(data), "range": whole}],
            "fetch_info": {
                key: [{"range": whole, "url": url, "url_range": {"start": 0, "end": len(xorb) - 1}}]
            },
        }
        return self._answer(200, json.dumps(plan).encode())

    def _answer(self, status, data, weights=False, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("ETag", f'"{hashlib.sha1(data).hexdigest()}"')
        self.send_header("X-Repo-Commit", "a" * 40)
        self.end_headers()
        if self.command == "GET":
            cut = weights and (self.server.dropping or self.server.stalling)
            self.wfile.write(data[: len(data) * 6 // 10] if cut else data)
            while cut and self.server.stalling:
                time.sleep(0.02)

    def log_message(self, *arguments):
        pass
