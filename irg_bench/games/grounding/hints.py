"""The least distinguishing part of a description that comes with no attributes."""

import re
from collections.abc import Sequence

_BREAK = re.compile(r"[,;:.!?()](?!\d)| - |\b(?:with|and|but)\b", re.I)
_EMPTY = frozenset(
    re.findall(
        r"\w+",
        """a an the this that these those one it its is are was be has have had do does did s t
        of in on at to for from by as or and but with look looks looking like kind kinda sort ok
        okay so um i you we they he she his her their there who which what very really some any
        next again maybe target image picture object item""",
    )
)


def content_words(text: str) -> list[str]:
    return [word for word in re.findall(r"\w+", text.lower()) if word not in _EMPTY]


def least_distinguishing(description: str, others: Sequence[str]) -> str:
    """The clause whose words recur most in `others`; of a single clause, one such word."""
    vocabularies = [set(content_words(other)) for other in others]

    def shared(part: str) -> tuple[float, int]:
        words = content_words(part)
        return sum(w in other for w in words for other in vocabularies) / len(words), -len(words)

    clauses = [clause.strip() for clause in _BREAK.split(description) if content_words(clause)]
    parts = clauses if len(clauses) > 1 else content_words(description)
    return max(parts, key=shared) if parts else description
