import json
import signal
import subprocess
import sys

import pytest

from tracelore_cli.main import main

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


@pytest.fixture
def in_process(tmp_path, monkeypatch, capsys):
    """The same without a process, and so far quicker: its status, and all that it printed."""

    def run(*arguments):
        monkeypatch.chdir(tmp_path)
        with pytest.raises(SystemExit) as ended:
            main(list(map(str, arguments)))
        return ended.value.code, "".join(capsys.readouterr())

    return run
