"""An npm registry on loopback. As a script, it serves the tarballs in a folder, and prints its address."""

import base64
import hashlib
import json
import subprocess
import sys
import tarfile
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote


@contextmanager
def serving(sandbox, folder):
    """Makes it the registry of the sandbox's npm."""
    with subprocess.Popen(
        sandbox.inside((sys.executable, __file__, folder)), stdout=subprocess.PIPE, text=True
    ) as child:
        try:
            url = child.stdout.readline().strip()
            sandbox.write(sandbox.home / ".npmrc", f"registry={url}\naudit=false\nupdate-notifier=false\n")
            yield
        finally:
            child.terminate()


def pages(folder, url):
    for tarball in folder.glob("*.tgz"):
        with tarfile.open(tarball) as archive:
            manifest = json.load(archive.extractfile("package/package.json"))
        name, version, content = manifest["name"], manifest["version"], tarball.read_bytes()
        integrity = "sha512-" + base64.b64encode(hashlib.sha512(content).digest()).decode()
        manifest["dist"] = {"tarball": f"{url}/-/{tarball.name}", "integrity": integrity}
        listing = {"name": name, "dist-tags": {"latest": version}, "versions": {version: manifest}}
        yield f"/{name}", json.dumps(listing).encode()
        yield f"/-/{tarball.name}", content


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        page = self.server.pages.get(unquote(self.path))
        self.send_response(200 if page else 404)
        self.end_headers()
        self.wfile.write(page or b"{}")

    def log_message(self, *_):
        pass


if __name__ == "__main__":
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    url = f"http://127.0.0.1:{server.server_port}"
    server.pages = dict(pages(Path(sys.argv[1]), url))
    print(url, flush=True)
    server.serve_forever()
