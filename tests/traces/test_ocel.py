import json

import pytest

import tracelore
from tests.traces.shown import named, notes, traces

OBJECTS = {"o1": "order", "i1": "item", "i2": "item"}
EVENTS = [("pick", 2, ["i1", "lost"]), ("place", 1, ["o1", "i1", "i2"]), ("pay", 3, ["o1"])]

AS_JSON = json.dumps(
    {
        "events": [
            {
                "id": name,
                "type": name,
                "time": f"2026-01-0{day}T10:00:00Z",
                "attributes": [{"name": "cost", "value": day}],
                "relationships": [{"objectId": each, "qualifier": ""} for each in objects],
            }
            for name, day, objects in EVENTS
        ],
        "objects": [{"id": name, "type": kind} for name, kind in OBJECTS.items()],
    }
)
AS_XML = "".join(
    [
        "<log><object-types/><event-types/><objects>",
        *(f'<object id="{name}" type="{kind}"/>' for name, kind in OBJECTS.items()),
        "</objects><events>",
        *(
            f'<event id="{name}" type="{name}" time="2026-01-0{day}T10:00:00Z"><attributes>'
            f'<attribute name="cost">{day}</attribute></attributes><objects>'
            + "".join(f'<relationship object-id="{each}" qualifier=""/>' for each in objects)
            + "</objects></event>"
            for name, day, objects in EVENTS
        ),
        "</events></log>",
    ]
)


@pytest.mark.parametrize(
    ("name", "content"), [("a.json", AS_JSON), ("a.xml", AS_XML)], ids=["json", "xml"]
)
def test_each_type_of_object_is_a_key_or_the_case(read, refusal, name, content):
    log = read(name, content)
    assert (traces(log), log.object_types) == (["place pick pay"], ("order", "item"))
    assert log.attributes["cost"].cells() == ["1", "2", "3"]
    assert '1 link to undeclared objects, such as "lost"' in notes(log)
    [result] = tracelore.check(log, "G(place -> F[<=1d] pick)", per="item").specs
    assert [failure.key for failure in result.violations] == [{"item": "i2"}]
    assert named(read(name, content, case="item")) == {"i1": "place pick", "i2": "place"}
    assert "cut off" in refusal(name, content[:-20])


def test_what_is_not_ocel_2_is_refused_by_name(refusal):
    assert "OCEL 1.0" in refusal("a.jsonocel", '{"ocel:global-event": {}, "ocel:events": {}}')
    assert "'time' is missing" in refusal("a.json", AS_JSON.replace('"time"', '"when"'))
