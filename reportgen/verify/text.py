"""Show where two texts first part."""

_BEFORE, _AFTER = 30, 40


def first_change(found: str, expected: str) -> str:
    """A predicate for a sentence whose subject is the text that was found."""
    unequal = (at for at, (a, b) in enumerate(zip(found, expected, strict=False)) if a != b)
    at = next(unequal, min(len(found), len(expected)))
    start = max(at - _BEFORE, expected.rfind("\n", 0, at) + 1)
    theirs, ours = (repr(text[start : at + _AFTER]) for text in (found, expected))
    line = found.count("\n", 0, at) + 1
    return f"has {theirs} on line {line}, where {ours} is expected."
