import pytest

from tracelore.traces.loading import load
from tracelore.traces.options import ReadOptions
from tracelore_grammar.source import InputError


@pytest.fixture
def write(tmp_path, monkeypatch):
    """Write a file in the working folder, and return its name."""
    monkeypatch.chdir(tmp_path)

    def write(name, content):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return name

    return write


@pytest.fixture
def read(write):
    return lambda name, content, **options: load(write(name, content), ReadOptions(**options))


@pytest.fixture
def refusal(read):
    def refusal(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        return str(caught.value)

    return refusal
