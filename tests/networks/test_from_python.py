"""Networks from Python: evidence as a dict, and networks built, edited and saved."""

import numpy as np
import pytest

import cilogic


def test_evidence_as_a_dict_is_evidence_as_text():
    expected = cilogic.derive("asia", "P(lung | xray=yes, smoke=no)")
    for query, evidence in [
        ("P(lung)", {"xray": "yes", "smoke": "no"}),
        ("P(lung)", {"xray": True, "smoke": np.False_}),
        ("P(lung | xray)", {"smoke": "no", "xray": "yes"}),
        ("P(lung | xray)", "smoke=no"),
    ]:
        result = cilogic.derive("asia", query, evidence=evidence)
        assert (result.query, result.value) == (expected.query, expected.value)
    assert cilogic.marginals("asia", {"xray": "yes", "smoke": "no"}).marginals["lung"]["yes"] == expected.value
    assert cilogic.derive("asia", "P(lung)", {}).value == cilogic.derive("asia", "P(lung)").value
    assert cilogic.derive("asia", "P(lung | xray)", {"xray": "no"}).verdict == "undefined"


@pytest.mark.parametrize(
    ("query", "evidence", "code"),
    [
        ("P(lung)", {"xrya": "yes"}, "unknown-name"),
        ("P(lung)", {"xray": 0}, "unknown-value"),
        ("P(lung)", {"xray": None}, "unknown-value"),
        ("P(lung)", ["xray"], "bad-evidence"),
        ("I(lung, tub)", {"xray": "yes"}, "bad-query"),
    ],
)
def test_bad_evidence_is_refused(query, evidence, code):
    with pytest.raises(cilogic.InputError) as caught:
        cilogic.derive("asia", query, evidence)
    assert caught.value.code == code
