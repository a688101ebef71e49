"""A change that is not meant to alter any result alters none."""

import json

import pytest

import stored_outputs


@pytest.mark.parametrize("name", stored_outputs.NAMES)
def test_the_filter_and_the_events_are_as_stored(name):
    stored = (stored_outputs.STORE / f"{name}.jsonl").read_text().splitlines()
    expected = [pytest.approx(json.loads(line), abs=1e-6) for line in stored]
    assert stored_outputs.outputs(name) == expected, "if this is meant, run stored_outputs.py"
