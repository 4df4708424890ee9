import random
import re

from tests.language.samples import EVERYTHING
from tracelore_grammar.formatter import format_document
from tracelore_grammar.parser import parse_document


def formatted(text):
    return format_document(parse_document(text))


def test_tidy_text_is_left_alone():
    assert formatted(EVERYTHING) == EVERYTHING


def test_spacing_and_spelling_become_standard():
    untidy = (
        "\n\n+a :{ x,y }* 2  b#why\n\t c\n\n\n\n?t: “d e”\nspec []( a→<>b )\n"
        "mine  response top = 3\n"
        "task t( ?a :x ):\n\trequires ! p(?a),\n\t\tq\nplan p:\n\tt(a) :\n\t\t# note\n\t\tgo(a,b)"
    )
    assert formatted(untidy) == (
        '+ a: {x, y}*2 b  #why\n    c\n\n? t: "d e"\nspec G(a -> F b)\nmine response top=3\n'
        "task t(?a: x):\n  requires !p(?a),\n      q\nplan p:\n  t(a):\n    # note\n    go(a, b)\n"
    )


def test_formatting_keeps_meaning_comments_and_broken_blocks_and_is_idempotent():
    rng = random.Random(3)
    pieces = [" ", "\t", "\n      ", "  # note\n        ", "\n\n\n", "\n# aside\n   ", "(", "x"]
    for _ in range(200):
        text = EVERYTHING
        for _ in range(5):
            at = rng.choice([match.start() for match in re.finditer(r"[ ,\n]", text)])
            text = text[:at] + rng.choice(pieces) + text[at:]
        before, once = parse_document(text), formatted(text)
        after = parse_document(once)
        assert formatted(once) == once
        assert [b.statement for b in after.blocks] == [b.statement for b in before.blocks]
        assert re.findall(r"#.*\S", once) == re.findall(r"#.*\S", text)
        assert all(block.text in once for block in before.blocks if block.faults)


def test_the_command_checks_writes_and_reports(tracelore, tmp_path):
    file = tmp_path / "a.lore"
    file.write_bytes(b"+  a\r\n+  {b\r\n")
    assert tracelore("fmt", "--check", "a.lore").stdout == "would format a.lore\n"
    assert file.read_bytes() == b"+  a\r\n+  {b\r\n"
    done = tracelore("fmt", ".")
    assert (done.returncode, file.read_bytes()) == (2, b"+ a\r\n+  {b\r\n")
    assert "a.lore:2:4" in done.stderr
    assert tracelore("fmt", "--check", "-", stdin="+  a").returncode == 1
