"""LiteLLM's real proxy, in a sandbox whose network has only loopback and the mock API."""

import json
import os
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from host import Sandbox
from host.sandbox import DUMMY_KEY

# Without these it fetches files at start.
LOCAL = ["ANTHROPIC_BETA_HEADERS", "AUTOROUTER_PRESETS", "BLOG_POSTS", "MODEL_COST_MAP", "POLICY_TEMPLATES"]
OFFLINE = {f"LITELLM_LOCAL_{name}": "True" for name in LOCAL}
START_SECONDS = 600
FREE_PORT = "import socket; print(socket.create_server(('127.0.0.1', 0)).getsockname()[1])"
POST = """
import json, sys, urllib.error, urllib.request
headers = {"content-type": "application/json", "authorization": "Bearer " + sys.argv[2]}
try:
    response = urllib.request.urlopen(urllib.request.Request(sys.argv[1], sys.stdin.buffer.read(), headers))
except urllib.error.HTTPError as error:
    response = error
print(json.dumps([response.status, dict(response.headers), response.read().decode()]))
"""


class Answer(NamedTuple):
    status: int
    headers: dict[str, str]
    text: str


class Proxy:
    def __init__(self, sandbox: Sandbox, python: Path) -> None:
        self.sandbox = sandbox
        self.python = python
        self.port = sandbox.run(python, "-S", "-c", FREE_PORT).stdout.strip()
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = sandbox.root / "proxy.log"

    @contextmanager
    def running(self, config: str, package: Path, workers: int) -> Iterator["Proxy"]:
        """Starts it with this YAML, and with Tierwise from the folder `package`."""
        sandbox = self.sandbox
        env = {**sandbox.env, **OFFLINE}
        env |= {"PYTHONPATH": str(package), "ANTHROPIC_API_BASE": sandbox.api.url, "LITELLM_MASTER_KEY": DUMMY_KEY}
        flags = ["--host", "127.0.0.1", "--port", self.port, "--num_workers", str(workers)]
        # On a busy machine a worker starts too slowly for the default of 5 seconds, and is killed again and again.
        flags += ["--timeout_worker_healthcheck", str(START_SECONDS)]
        argv = sandbox.inside(
            (self.python.with_name("litellm"), "--config", sandbox.write("proxy.yaml", config), *flags)
        )
        with self.log.open("w") as log:
            child = subprocess.Popen(argv, cwd=sandbox.project, env=env, stdout=log, stderr=log, start_new_session=True)
        try:
            deadline = time.monotonic() + START_SECONDS
            while self.log.read_text().count("Application startup complete") < workers:
                assert child.poll() is None and time.monotonic() < deadline, self.log.read_text()
                time.sleep(0.2)
            yield self
        finally:
            if child.poll() is None:
                os.killpg(child.pid, signal.SIGKILL)
            child.wait()

    def post(self, path: str, body: dict[str, Any], key: str = DUMMY_KEY) -> Answer:
        done = self.sandbox.run(self.python, "-S", "-c", POST, self.url + path, key, input=json.dumps(body))
        return Answer(*json.loads(done.stdout))
