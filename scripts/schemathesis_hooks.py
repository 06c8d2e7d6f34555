"""What scripts/schemathesis needs to know about the WLS."""

import zlib
from urllib.parse import unquote

import schemathesis

OWN_IDS = {
    "wahlbezirkID": "wbz-0101-obw",
    "hauptwahlbezirkID": "wbz-0101-obw",
    "wahlID": "wahl-obw",
    "wahltagID": "wahltag-1",
    "teamID": "A",
}
NOTHING_STORED = {"getHandbuch": "302", "getUngueltigeWahlscheine": "332", "getAWerte": "601"}


@schemathesis.hook
def before_call(context, case, kwargs):
    """Random ids all end in a 403, so three requests in four get the user's own."""
    if zlib.crc32(repr((case.path_parameters, case.query, case.body)).encode()) % 4 == 0:
        return
    body_key = case.body.get("bezirkUndWahlIDStapelart") if isinstance(case.body, dict) else None
    for values in (case.path_parameters, case.query, body_key):
        if isinstance(values, dict):
            values.update({name: value for name, value in OWN_IDS.items() if name in values})


def converts(text, schema):
    if "enum" in schema:
        return text in schema["enum"]
    digits = text.removeprefix("-")
    return schema.get("type") != "integer" or (digits.isascii() and digits.isdigit() and abs(int(text)) < 2**63)


@schemathesis.check
def no_unexpected_5xx(context, response, case):
    if response.status_code < 500:
        return
    code, operation = response.json()["code"], case.operation.definition.raw
    if code == NOTHING_STORED.get(operation["operationId"]):
        return
    named = case.operation.schema.raw_schema["components"]["schemas"]
    schemas = {
        "{%s}" % parameter["name"]: named.get(parameter["schema"].get("$ref", "").split("/")[-1], parameter["schema"])
        for parameter in operation["parameters"]
    }
    sent = zip(case.operation.path.split("/"), response.request.path_url.split("?")[0].split("/"))
    is_unconvertible = any(not converts(unquote(text), schemas[name]) for name, text in sent if name in schemas)
    assert code == "999" and is_unconvertible, f"unexpected {response.status_code} with code {code}"
