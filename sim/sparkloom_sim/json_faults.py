"""Says what is wrong with JSON that somebody typed, and where it really is."""

import json
import re

_HINTS = (  # by what the parser stopped at
    (r"//|/\*|#", "JSON has no comments."),
    (r"['‘’“”]", 'text and keys take straight double quotes (").'),  # noqa: RUF001
    (r"(True|False|None)\b", "write true, false or null."),
    (r"-?\.\d", "a number needs a digit before its point, as in 0.5."),
    (r"<{7}|={7}|>{7}", "a merge conflict is not resolved."),
)


def described(error: json.JSONDecodeError) -> str:
    text, place = error.doc, error.pos
    before = text[:place].rstrip()
    reason = f"{error.msg.removesuffix(' starting at').removesuffix(' at').lower()}."
    if error.msg.startswith("Invalid \\"):
        reason = "a backslash must be doubled. In a path, / works too."
    elif error.msg.startswith("Invalid control"):
        reason = "text lacks its closing quote, or holds a tab."
    elif place == len(text):
        place, reason = len(before), "it ends too soon." if before else "it is empty."
    elif hint := next((hint for sign, hint in _HINTS if re.compile(sign).match(text, place)), None):
        reason = hint
    elif "trailing comma" in error.msg or (before.endswith(",") and text[place] in "]}"):
        place = text.rindex(",", 0, place + 1)  # Python 3.13 stops at the comma, and earlier ones after it
        reason = "remove this comma, since nothing follows it."
    elif "','" in error.msg and text[place] in '"[{':
        place, reason = len(before), "a comma is missing."
    found = json.JSONDecodeError("", text.replace("\r", "\n") if "\n" not in text else text, place)
    return f"not valid JSON at line {found.lineno}, column {found.colno}: {reason}"
