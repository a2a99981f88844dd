"""Which stated licences let us pass images and votes on."""

import re

# Non-commercial and no-derivatives terms are left out: a published dataset is open to any use,
# and its triplets are an adaptation.
_OPEN = re.compile(
    r"(cc0|ccby|ccbysa|creativecommonsattribution(sharealike)?|publicdomain|pddl|odcby|odbl"
    r"|cdla(permissive|sharing)|mit|apache|bsd(\dclause)?|[al]?gpl|unlicense)"
    r"(licen[cs]e)?v?\d*(international|universal|only|orlater)?"
)


def allows_republishing(licence: str) -> bool:
    """Only if the whole text is the name of an open licence; anything added may be a condition."""
    return bool(_OPEN.fullmatch(re.sub(r"[\s._+-]", "", licence.lower())))
