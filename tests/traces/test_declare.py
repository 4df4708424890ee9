import pytest

from tracelore.logic.patterns.catalogue import declare_template, family
from tracelore.traces.declare import read_declare, write_declare
from tracelore.traces.specs import load_specs
from tracelore_grammar.parser import parse_formula
from tracelore_grammar.source import InputError

MODEL = """\
activity Send Fine
bind Send Fine: amount
activity Pay, late
amount: integer between 1 and 9
# rules
chain response[Send Fine, Pay, late] | | |
Absence2[Pay, late]
"""


def test_a_model_becomes_specs(write):
    first, second = load_specs(write("m.decl", MODEL.encode("utf-16")))
    assert first.formula is parse_formula('G("Send Fine" -> X "Pay, late")')
    assert (second.name, second.place.line) == ("Absence2[Pay, late]", 7)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (
            "Init[Send Fine] |A.amount > 3 |",
            'Init[Send Fine] has the data or time condition "A.amount > 3"',
        ),
        ("Existence[Send Fine] | |1,5,s", '"1,5,s"'),
        ("Respons[Send Fine, Send Fine]", 'did you mean "Response"'),
        ("Init[Send Fin]", 'did you mean "Send Fine"'),
        ("Response[Send Fine]", "takes 2 names"),
        ("Response[Send Fine, Pa", "expected"),
    ],
)
def test_what_cannot_be_checked_is_refused(line, message):
    with pytest.raises(InputError) as caught:
        read_declare(MODEL + line, "m.decl")
    assert str(caught.value).startswith("m.decl:8: ")
    assert message in str(caught.value)


def test_every_template_is_written_so_that_it_reads_back():
    patterns = [*family("declare"), declare_template("exactly7")]
    formulas = [p.instance(*["Send Fine", "org:pay"][: len(p.holes)]) for p in patterns]
    assert [spec.formula for spec in read_declare(write_declare(formulas), "").specs] == formulas


def test_other_formulas_are_refused():
    with pytest.raises(InputError, match="Declare cannot say a U b"):
        write_declare([parse_formula("a U b")])
