"""Finds the things that a sentence speaks of, and what it says of each."""

import re
from dataclasses import dataclass, replace

from irg_bench.games.reconstruction.baselines.sketch.backdrop import BACKDROP_WORDS
from irg_bench.games.reconstruction.baselines.sketch.colours import colour_in
from irg_bench.games.reconstruction.baselines.sketch.sentences import COUNTS, Sentence, has
from irg_bench.games.reconstruction.baselines.sketch.things import KINDS

_NOUN = re.compile(rf"(?<![\w-])({'|'.join(sorted(KINDS, key=len, reverse=True))})(e?s)?\b(?!['-])")
_STARTS = re.compile(
    r"\b(?=(?:an?|the|another|no|all|both|some|several|many)\b)|[;:(]|(?<!small)(?<!large)(?<!big),"
    r"|\b(?:and|with|of|is|are|has|shows|add|draw|place|put|remove|delete|make|move|in|on|at)\b"
)
RELATIONS = {
    "left of": (-1, 0), "right of|next to|beside|near|by": (1, 0),
    "above|over|on top of|on|atop": (0, -1), "below|under|underneath|beneath": (0, 1),
    "in front of|overlap(?:s|ping)|hid(?:es|ing)|cover(?:s|ing)": (0.4, 0.3),
    "behind": (-0.4, -0.3),
    "in|inside|within|around|between|of|from|than|to|as|like|against": (0, 0),
}  # fmt: skip
_RELATION = re.compile(
    rf"(?:\b(?:to|on|at) the )?\b(?:{'|'.join(f'({names})' for names in RELATIONS)}) ?$"
)
_VAGUE = {"pair": 2, "couple": 2, "few": 3, "some": 3, "several": 4, "many": 7}
_PRONOUN = re.compile(r"\b(?:it|they|them)\b|^(?:colou?r|position|size|location):")
# What follows a word that is a verb or an adjective here: "trees line the road", "square tiles".
_NOT_A_NOUN = re.compile(
    rf" (?:{BACKDROP_WORDS}|the|top|image|picture|green|tiles|windows?|doors?|roof)\b"
)
_LABEL = re.compile(r'[^",;]{0,30}(?:label\w*|says?|saying|read\w+|text|word) "(_+)"')


@dataclass
class Mention:
    """A noun phrase, with the verbs before it and what is said of it afterwards."""

    #: Empty for "it" and "they".
    name: str
    plural: bool
    adjectives: str
    before: str = ""
    after: str = ""
    label: str = ""
    #: What it is placed against, and the key in RELATIONS that says how.
    anchor: "tuple[Mention, str] | None" = None
    becomes: "Mention | None" = None

    @property
    def count(self) -> int:
        """How many were asked for; 0 if it does not say."""
        for word in self.adjectives.split():
            if count := COUNTS.get(word) or _VAGUE.get(word) or (word.isdigit() and int(word[:4])):
                return count
        return 0


def mentions_in(sentence: Sentence) -> list[Mention]:
    """The sentence's subjects, each with the thing that it is placed against."""
    words, phrases = sentence.words, _phrases(sentence)
    subjects: list[Mention] = []
    waiting, carried = None, ""
    for gap, mention, _ in phrases:
        relation = _RELATION.search(gap)
        if relation and relation[0].strip() == "of" and not has("the", mention.adjectives):
            relation = None  # "a photo of a dog"
        if subjects and gap.strip() == ":" and not subjects[-1].adjectives:
            subjects.pop()  # the heading in "Trees: two pines"
        if subjects and gap == " of" and mention.plural and not mention.count:
            continue  # "a vase of tulips"
        if subjects and _replaces(subjects[-1], gap, mention):
            subjects[-1].becomes = mention
        elif relation:
            anchor, gap = (
                (mention, list(RELATIONS)[(relation.lastindex or 1) - 1]),
                gap[: relation.start()],
            )
            if subjects and not (";" in gap and mention is not phrases[-1][1]):
                subjects[-1].after += gap
                subjects[-1].anchor = subjects[-1].anchor or anchor
            else:  # "left of the house is a tree"
                waiting, carried = anchor, gap
        else:
            # The last break divides what is said of one subject from the next one's verb.
            breaks = [b.start() for b in re.finditer(r"[,;] | (?:and|but|then|while) ", gap)]
            split = (breaks[-1] if breaks else len(gap)) if subjects and not waiting else 0
            if subjects:
                subjects[-1].after += gap[:split]
            mention.before, mention.anchor = carried + gap[split:], waiting
            subjects.append(mention)
            waiting, carried = None, ""
    rest = words[phrases[-1][2] if phrases else 0 :]
    if subjects:
        subjects[-1].after += rest
    elif waiting and waiting[0].name:
        subjects.append(replace(waiting[0], after=rest))
    elif re.match("(?:add )?an? ", words) and colour_in(words) and not has(BACKDROP_WORDS, words):
        # A thing with no outline of its own still has a colour and a place.
        subjects.append(Mention("patch", False, "another", after=words))
    return subjects


def _phrases(sentence: Sentence) -> list[tuple[str, Mention, int]]:
    """Each noun phrase, with the words since the one before and the place where it ends."""
    words = sentence.words
    # In "dog house" the first noun only qualifies the second.
    nouns = [
        noun
        for noun in _NOUN.finditer(words)
        if not _NOT_A_NOUN.match(words, noun.end())
        and not (
            words[noun.end() :].startswith(" ")
            and (then := _NOUN.match(words, noun.end() + 1))
            and not _NOT_A_NOUN.match(words, then.end())
        )
    ]
    pronouns = [
        pronoun
        for pronoun in _PRONOUN.finditer(words)
        if not nouns
        or pronoun.start() < nouns[0].start()
        or _RELATION.search(words[: pronoun.start()])
    ]
    phrases, end = [], 0
    for noun in sorted(nouns + pronouns, key=re.Match.start)[:24]:
        gap, name = words[end : noun.start()], noun[1] if noun.re is _NOUN else ""
        cut = max((start.end() for start in _STARTS.finditer(gap)), default=0) if name else len(gap)
        plural = bool(name and noun[2]) or name in ("people", "children", "men", "women", "leaves")
        if name == "tree" and has("pine|fir|evergreen", gap[cut:]):
            name = "pine"
        mention, end = Mention(name, plural, gap[cut:]), noun.end()
        if (label := _LABEL.match(words, end)) and not _NOUN.search(label[0]):
            mention.label = sentence.text[slice(*label.span(1))]
        phrases.append((gap[:cut], mention, end))
    return phrases


def _replaces(old: Mention, gap: str, new: Mention) -> bool:
    swapped = has("replace|change|turn|swap", old.before) and has("(?:with|into|to|for)(?= $)", gap)
    return bool(new.name) and has("an?", new.adjectives) and (swapped or gap == " should be ")
