"""Runs the zips that were deployed to moto. As on Lambda, a process takes one event at a time and stays warm."""

import io
import json
import os
import subprocess
import tempfile
import zipfile
from collections import defaultdict
from pathlib import Path
from queue import Empty, LifoQueue

BOOTSTRAP = Path(__file__).with_name("bootstrap.mjs")


class Sandbox:
    def __init__(self, function, node, folder, endpoint):
        code = tempfile.mkdtemp(dir=folder)
        zipfile.ZipFile(io.BytesIO(function.code_bytes)).extractall(code)
        # Answers have a pipe of their own, since stdout is the function's log.
        read_end, write_end = os.pipe()
        self.process = subprocess.Popen(
            [node, BOOTSTRAP, function.run_time, function.handler, str(function.timeout), str(write_end)],
            cwd=code,
            env={**os.environ, "AWS_ENDPOINT_URL": endpoint, **function.environment_vars},
            stdin=subprocess.PIPE,
            pass_fds=[write_end],
            encoding="utf-8",
        )
        os.close(write_end)
        self.answers = open(read_end, encoding="utf-8")

    def invoke(self, event):
        print(json.dumps(event), file=self.process.stdin, flush=True)
        answer = self.answers.readline()
        if not answer:
            raise RuntimeError(f"The function's process ended with {self.process.wait()}.")
        return json.loads(answer)


class Sandboxes:
    def __init__(self, node, folder, endpoint):
        self.start = lambda function: Sandbox(function, node, folder, endpoint)
        self.idle = defaultdict(LifoQueue)

    def invoke(self, function, event):
        """Gives what moto expects: the payload, whether it is an error, and a log."""
        idle = self.idle[function.function_name]
        try:
            sandbox = idle.get_nowait()
        except Empty:
            sandbox = self.start(function)
        answer = sandbox.invoke(json.loads(event) if isinstance(event, str) else event)
        idle.put(sandbox)
        return json.dumps(answer.get("payload")), answer["failed"], ""
