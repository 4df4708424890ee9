import os
import pty
import subprocess
import sys


def test_slow_work_shows_its_stage_on_a_terminal_and_leaves_the_output_clean():
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "tracelore_cli", "fmt", "-"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm"},
    ) as process:
        os.close(terminal)
        shown = b""
        while b"formatting" not in shown:
            shown += os.read(screen, 4096)
        assert process.communicate(b"+  a   b\n")[0] == b"+ a b\n"
    os.close(screen)
