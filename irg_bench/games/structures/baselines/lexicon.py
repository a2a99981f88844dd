"""Many ways of saying a thing become one, and words that order nothing are dropped."""

import re

from irg_bench.games.structures.baselines.tables import as_sentences
from irg_bench.games.structures.board import COLOURS, SIZE

CARDINALS = ("one", "two", "three", "four", "five", "six", "seven", "eight")
# Pictures show the shapes, and a Programmer may name what it sees.
LOOKS = {"diamond": "washer", "square": "nut", "circle": "screw", "bar": "bridge"}
SHAPE = "washer|nut|screw|bridge|" + "|".join(LOOKS)
COLOUR = "|".join(COLOURS)

_ORDINALS = ("first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth")
_SWAPPED_LETTERS = {
    "".join(sorted(word)): word
    for word in ("washer", "screw", "bridge", "yellow", "column", "horizontal", "vertical")
}
_ORDER = r"(?:put|place|add|stack|lay|build|remove|take|move|replace|swap|undo|clear|start|begin)\b"
_LINK = r"(?:so|then|please|first|now|just|and|let's|go ahead and|we|you|need to|must|can)"
# The rest of a clause: up to an order, the end of its brackets or the end of the sentence.
_CLAUSE = (
    rf"(?:(?!(?:[,:-]| so| then) (?:{_LINK},? ){{0,4}}{_ORDER})(?:\([^()\n]{{0,60}}\)|[^.!?;\n)]))*"
)
_NOUN = (
    r"\b((?:an?|the|this|that|your|one|each) "
    rf"(?:(?!(?:and|then|now|please|first|next|one|top|{SHAPE})\b)[\w-]+ ){{0,2}})"
)
_LAYOUT = (
    (r"[–—]", "-"),
    (r"[ \t\xa0\u202f]+", " "),
    (r"^ ?(?:#+ (.*[^\n:. ])|\*\*([^*\n]*[^*\n:.!])\*\*) ?$", r"\1\2:"),
    (r"\\[()]|[*`\"“”$]", ""),
    (r"_| +", " "),
    (r" +$", ""),
)
_IDLE = (
    (r"^[^\w\n]{0,8}(?:step )?\d+[.):] |\b(?:step|piece) #?\d+\b|\b(?:i\.e|e\.g)\.", " "),
    (r" +", " "),
    (r"\bcol\.|\bcols?\b", "column"),
    (
        r"\b(?:rows|columns|levels|coordinates|positions)(?: and columns)? (?:are |being )?"
        rf"(?:numbered|counted|count|start|run|given|1-8){_CLAUSE}"
        r"|\b(?:row|column|level) \d (?:is|=|being) (?:at )?the "
        r"(?:top|bottom|left|right|ground)(?:most)?\b(?![- ](?:half|end|cell))(?: row| column)?"
        r"|(?:\brow 1, column 1|\(1, ?1\)) (?:is |= |being |as |at ){1,2}(?:the )?top.left"
        r"(?: corner| cell)?",
        "",
    ),
    # A condition that is mere politeness holds. One about trouble does not, or not yet.
    (
        r"\bif (?:you(?: are|'re) (?:ready|able)|ready|possible|you (?:can|could|would|will)(?=,)"
        r"|you (?:don't mind|understand)|you have(?:n't| not)(?: done so)? (?:already|yet)"
        r"|(?:the|your) board is (?:still )?(?:empty|clear)|so)\b",
        "",
    ),
    (
        r"\bif [^.!?\n,]{0,60}(?:not empty|n't empty|anything|any pieces)[^.!?\n,]{0,30}, "
        r"(?:please )?(?:clear|remove (?:them|it|everything))\b[^.,\n]{0,20}",
        "clear the board",
    ),
    (
        r"\bif [^.!?\n,]{0,60}(?:fail|error|can't|cannot|unable|unclear|unsure|question|trouble"
        r"|illegal|problem|mistake|not (?:possible|work|clear)|n't (?:work|possible))[^.!?\n]*"
        r"|\botherwise,[^.!?\n]*",
        "",
    ),
    (
        rf"(^|[.!?:;] |^\W{{1,4}})if\b(?=[^.!?\n]{{0,120}}, (?:{_LINK} ){{0,3}}{_ORDER})",
        r"\1 unless",
    ),
    # Courtesies, reasons, plans and reminders of the rules order nothing.
    (
        r"\b(?:if|nothing|let me know|tell me|cannot|can't|may not|because|since|as a support"
        r"|to (?:support|hold|serve|act|match|complete|finish|level|even|bring|raise|make room)"
        r"|(?:will|to) (?:later )?(?:support|serve|hold)|i(?:'ll| will) (?:give|tell|send|then)"
        r"|so (?:that )?(?:we|you|both|there|its? can|the (?:heights?|two)))\b"
        rf"(?! (?:off )?(?:it|them|with|by)\b){_CLAUSE}",
        "",
    ),
    (
        r"\bbuild (?:it|this|that)\b(?=(?: now)?(?: and|[.!]|$))",
        "",
    ),
    (r"\b(?:your|the) (?:last|previous) (?:turn|move)\b", ""),
    (r"\b(?:on|to|onto) the (?:\w+ ){0,2}(?:board|grid)\b(?! (?:is|are))", ""),
    (r"\b(?:the same|equal) (?:height|level|orientation|direction|colou?r)\b", ""),
    (r"(?<!can )(?<!ould )\byou(?:'ve| have)?(?: \w+ly)? (?:put|set)\b", ""),
)
_SYNONYMS = (
    (r" +", " "),
    # After an article these are nouns.
    (rf"{_NOUN}stack\b(?! an? )", r"\1tower"),
    (rf"{_NOUN}position\b(?! an? )", r"\1spot"),
    (r"\bin the next row\b", "one row down"),
    (r"\bin the next column\b", "one column right"),
    (r"\bby (?:first )?(?:placing|putting|adding|stacking|laying|setting|positioning)\b", "put"),
    (r"\bby (?:first )?removing\b|\b(?:pick up|lift(?: off)?)\b", "remove"),
    (r"\b(?:start|begin)(?: off| it off)? with(?= an? (?!empty|clear|clean))", "first put"),
    (r"\b(?:finish|end)(?: off| it off)? with(?= an? (?!empty|clear|clean))", "put"),
    (r"\b(?:and|then) (?=(?:on|at|in)\b[^.,\n]{0,50},? (?:put|place|add|stack) an?\b)", ". "),
    (r"\b(?:do the same(?: thing)?|repeat (?:this|that))(?= (?:at|in|on|for) )", "put another one"),
    (r"\banother(?= (?:at|in|on|to)\b)", "another one"),
    (
        r"\b(move|shift|remove|delete|take off|clear) (?:everything|all (?:of )?(?:the |your )?"
        r"(?:\w+ )?pieces|the (?:\w+ )?(?:stack|tower|structure))\b",
        r"\1 all",
    ),
    (r"\bclear (?:all |out |the )?(?=(?:at |in |from |on )?(?:cell|row|column|\())", "remove all "),
    (
        r"\b(?:remove|delete|take off|clear) all(?: (?:from|off) the board)?"
        r"(?= ?(?:[.,;!\n]|$|and|first))",
        "clear the board",
    ),
    (r"\b(?:the two|both)(?= with\b)", "them"),
    (
        r"\b(?:cap|top|cover|bridge|span|connect|join) (it|them)(?: off)? with\b",
        r"on top of \1 put",
    ),
    (rf"\b(?:re)?try(?: placing| putting)?(?= the (?:\w+ ){{0,2}}(?:{SHAPE}))", "put"),
    (r"\btopped (?:off )?(?:with|by)\b", "then"),
    (
        r",? but the target (?:also )?(?:has|shows|needs)"
        r"(?=[^.\n]{0,80}\b(?:on top|also|too|as well|next to|under\w*)\b)",
        ". it also needs",
    ),
    (
        r",? but (?:the target (?:has|shows|needs)|it (?:should|must|needs to) be)\b",
        ". it should be",
    ),
    (r"\b(?:should|must|can) (?:stay|remain)\b", "is right"),
    (r"\b(?:in )?each of (?:those|these|the same|its) (?:two )?cells\b", "on each half"),
    (r"\bboth (?:ends|halves|sides)\b|\beach (?:end|side)\b", "each half"),
    (r"\bon row (?=above|below)", "one row "),
    (r"\bthe (left|right|upper|lower) (?:washer|nut|screw) is\b", r"the \1 one is"),
    (rf"\b(the (?:(?:{COLOUR}) )?(?:{SHAPE}) and) (?=(?:(?:{COLOUR}) )?(?:{SHAPE}))", r"\1 the "),
    (r"\b(?:bridge[- ]?h|h[- ]bridge)\b", "horizontal bridge"),
    (r"\b(?:bridge[- ]?v|v[- ]bridge)\b", "vertical bridge"),
    (rf"\b({SHAPE}) \((?:an? |the )?(?:{COLOUR})? ?(?:{SHAPE})(?: shape)?\)", r"\1"),
    (r"\b(?:diamond|square|circle|bar)(?:-shaped)? (?=washer|nut|screw|bridge)", ""),
    (r"\b(?:same|that|this|each|empty|grid) square\b", "same cell"),
    (
        r"\b(?:that|this) (?:very )?(?=cell|spot|position|location)|\bin (?:its|their) (?=place)",
        "same ",
    ),
    (r"\br ?(\d+)[, ]*c ?(\d+)\b", r"row \1 column \2"),
    (r"\b(row|column|level|layer)(s?)(?: number| ?[:=#] ?|-?(?=\d))", r"\1\2 "),
    (r" +", " "),
    (r"\b(?:second[- ](?:to[- ])?last|penultimate)\b", f"{SIZE - 1}th"),
    (r"\b(?:last|bottom(?:most)?|right-?most) (?=row|column)", f"{SIZE}th "),
    (r"\b(?:top(?:most)?|left-?most) (?=row|column)", "1th "),
    *(
        (rf"\b{word}\b(?=(?: and \w+)? (?:row|column|level|layer))", f"{n}th")
        for n, word in enumerate(_ORDINALS, 1)
    ),
    *(
        (rf"\b(rows?|columns?|level|layer|\d and) {word}\b", rf"\1 {n}")
        for n, word in enumerate(CARDINALS, 1)
    ),
    (r"\b(?:on|at) the ground(?: level)?\b|\b(?:ground|bottom|base) (?:level|layer)\b", "level 1"),
)
_BEFORE_TABLES, _AFTER_TABLES = (
    [(re.compile(pattern, re.MULTILINE), new) for pattern, new in rules]
    for rules in (_LAYOUT, _IDLE + _SYNONYMS)
)
_PAIR = re.compile(r"[(\[] ?(\d+) ?, ?(\d+) ?[)\]]")


def plain(text: str) -> str:
    """In lower case, and in the words that `phrases` knows."""
    text = re.sub(r"[a-z]{5,10}", _respelt, text.lower().replace("’", "'").replace("\r", ""))
    for pattern, new in _BEFORE_TABLES:
        text = pattern.sub(new, text)
    text = as_sentences(text)
    if re.search(r"[(\[]col(?:umn)?, ?row[)\]]", text):
        text = _PAIR.sub(r"(\2, \1)", text)
    elif re.search(r"\(x, ?y\)", text):  # x is the row to some and the column to others
        text = _PAIR.sub("", text)
    for pattern, new in _AFTER_TABLES:
        text = pattern.sub(new, text)
    return text


def _respelt(word: re.Match[str]) -> str:
    return _SWAPPED_LETTERS.get("".join(sorted(word[0])), word[0])
