import json
import signal
import subprocess
import sys

import pytest

# A shell starts background jobs with Ctrl-C ignored, and the commands under test would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)


class Finished(subprocess.CompletedProcess):
    @property
    def json(self):
        return json.loads(self.stdout)


@pytest.fixture
def tracelore(tmp_path):
    """Run the real command in `tmp_path`. No run may end in a traceback."""

    def run(*arguments, stdin="", **settings):
        command = [sys.executable, "-m", "tracelore_cli", *map(str, arguments)]
        done = subprocess.run(
            command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8", **settings
        )
        assert "Traceback" not in done.stderr, done.stderr
        return Finished(command, done.returncode, done.stdout, done.stderr)

    return run
