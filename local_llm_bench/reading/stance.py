"""Whether a text stands by something that it mentions.

Every test looks at a bounded stretch around the mention, so reading stays linear.
"""

from __future__ import annotations

import re

from local_llm_bench.reading.question import Question, stem, topic
from local_llm_bench.reading.sentences import word_set

_REACH = 80
# "Not K2. It is Mt. Everest."
_SENTENCE_END = re.compile(r"[.!?](?<!\b(?:Mt|St|Dr|Mr|Ms)\.)(?:\s|\Z)|\n")
# "It's Nairobi, isn't it?"
_TAG_QUESTION = re.compile(r", (?:(?:is|was)n't (?:it|he|she)|right|correct)\?")
_LINKING = (
    r"(?:the|a|an|be|been|in|on|at|to|of|from|by|it|is|was|actually|really|exactly|quite|even"
    r"|possibly|the [a-z]+|(?:[a-z]+e[dn]|made|built|found) (?:by|in|of|from)"
    r"|equals?|option|choice|answer|letter|city|called|named|located|inside"
    r"|look|for|choose|pick)"
)
# "Not B."
_DENIAL_BEFORE = re.compile(
    rf"(?:\b(?:not|cannot|never|no longer|neither|nor|rather than|instead of|unlike"
    rf"|(?<!none )other than|opposed to|rules? out|ruled out|eliminat(?:e|ing)|exclud(?:e|ing)"
    rf"|mistaken for|confused with|refuse to|(?<='d )avoid"
    rf"|nowhere near|(?:needs?|ha[sd]|have|is|are|uses?|contains?) no)|n't|≠|!=|[❌✗✘]|\bnon-)"
    rf"(?:, [a-z ]{{2,12}},)?(?: {_LINKING}){{0,4}} ?[\"'($€£]*\Z"
    r"|(?:\bnot|n't|cannot) (?:think|believe|say|sure|certain|know|confirm|true that)\b"
    r"(?:(?! but | so )[^,;:—])*\Z|(?:\bnot|n't) (?:\w+, ){1,3}(?:\w+ )?n?or \Z"
    r"|\b(?:doubt(?<!no doubt)(?<!a doubt)(?<!out doubt)|whether)\b[^,;:]*\Z"
    r"|^(?!.*(?:\bnot|n't|never|cannot)).*\b(?:(?:any|every)\w* (?:but|except)|all except)"
    r"(?: the| option)? \Z"
    r"|(?:^forget(?: about)?|\b(?:moved|changed|switched) from) (?:the )?\Z"
    r"|\b(?:myth|false|untrue|misconception|wrong to \w+) that\b[^,;:]*\Z"
)
# "He doesn't earn $54."
_NEGATED_VERB = re.compile(
    r"(?:\bnot|n't|\bnever) (?:\w+ly |ever )?(\w+)"
    r"(?: (?!(?:without|but|than|until|unless|except|only|just|because|and|so|outside|far"
    r"|away|beyond)\b)\w+){0,3} [\"'$€£]?\Z"
)
# Denying one of these denies its object, whatever was asked. "I never left Lagos" does not.
_TIES = word_set("have contain need grow grew come live lived born raised work use own")
# "You'd think Madrid, but no."
_HEARSAY = re.compile(
    r"\b(?:(?:people|many|some|most|others|you (?:might|may|could|would)|one might|often|commonly"
    r"|(?:you|one)'d)"
    r" (?:\w+ ){0,2}?(?:say|think|thought|believed?|assumed?|guess|expect|answer|pick|choose"
    r"|credit|claim|cite|suggest|argue)"
    r"|said to be|(?:attributed|credited) to|thought|going to say|first got|tempt\w+|intuitive\w*"
    r"|(?:may|might) (?:seem|look|sound)|i considered|at first|initially"
    r"|originally|(?:i|have|had) (?:said|wrote|guessed|picked|chosen)"
    r"|first (?:thought|guess|instinct))\b[^,;]*\Z"
)
# "People wrongly credit Einstein."
_MISTAKE = re.compile(
    r"\b(?:mistakenly|wrongly|(?:common|popular) (?:mistake|misconception|error|wrong)"
    r"|(?:wrong|incorrect) answer|wrong to|contrary to)\b[^,;]*\Z"
)
# "You'd think Madrid, but no."
_CONTRAST = re.compile(r"\b(?:but|however|actually|in fact|in reality|yet|wrong)\b", re.I)
# "Yes? No."
_DENIAL_AFTER = re.compile(
    r"[\"')]*(?: \([^()]{1,40}\))?(?:,? (?:which|that)|,(?= is | was | but ))? (?:"
    r"(?:is|are|was|would be|seems) (?:\w+ly |also )?(?:a |the )?(?:common )?"
    r"(?:wrong|incorrect|false|mistake|misconception|ruled out|out\b(?! of)|tempting|too "
    r"|(?:close )?second(?:\W*\Z| to (?!none))|guess, but)"
    r"|ha[sd] (?:nothing to do|no (?:part|role|hand))|but not quite"
    r"|(?:is|can be|must be) (?:eliminated|excluded|discarded|ruled out|a distractor)"
    r"|(?:(?:is|are|was|were|does|do|did|would|will|could) ?(?:\w+ly )?(?:not|n't|no longer|never)"
    r"|can't|cannot|won't|never|used to|was once"
    r"|(?:is|comes) (?:only |just )?(?:the )?(?:second|third))\b(?P<rest>[^,;.!?\n]{0,40}))"
    r"|\? (?:no|nope|that(?:'s| is| seems) too)\b|[\"')]* ?[-:—] ?(?:wrong|incorrect)\b"
    r"| ?[-:—] ?no[.\n]| ?[❌✗✘]"
)
_VERDICT_WORDS = topic("correct right answer true one case fit work option choice author person")
# "Bohr, or possibly Einstein."
_UNSURE = re.compile(
    r"\b(?:either|maybe|perhaps|possibly|might|may be|could be|probably|not sure|unsure"
    r"|can't (?:tell|say|decide)|one of)\b",
    re.I,
)
# "B. No wait, C."
_CORRECTION = re.compile(
    r"\b(?:wait\W{1,4}(?:no|actually|sorry)\b|no\W{1,3}(?:wait|sorry|actually)\b"
    r"|actually\W{1,3}no\b|oops|correction\b ?[:,]|i meant?\b"
    r"|my (?:mistake|bad|error)"
    r"|(?:scratch|scrap|strike|ignore|disregard) that\b(?! \w)|i take (?:that|it) back|or rather"
    r"|(?<!not )(?<!n't )(?<!never )(?:change|changing|switch|revise)"
    r" (?:that|it|my (?:answer|mind))(?= to\b|[.:,])"
    r"|that does(?: not|n't) (?:look|seem|sound) right"
    r"|i (?:was wrong|made an? (?:mistake|error)|miscalculated|misread|miscounted)"
    r"|but (?:(?:now|here|really|actually|i think) ){1,3}it(?:'s| is) (?=(?-i:[A-Z\d$-]))"
    r"|(?:sorry|apologies)\W{1,3}(?:\w+\W{1,3}){0,3}?(?=[$€£-]?\d)"
    r"|no\W{1,3}(?:hang|hold) on\b|on (?:second thought|reflection)"
    r"|let me (?:fix|correct|redo)|make that"
    r"|that(?:'s| is| was)(?: wrong| incorrect|(?: not|n't) (?:right|correct)\b)"
    r"|(?:actually|sorry|wait|(?<=[.?!—-] )no|(?<=[—\n])no)\W{1,3}(?:i think )?"
    r"(?:it(?:'s| is| was| should be)|that(?:'s| is| should be)|the (?:correct )?answer is)"
    r" (?=(?-i:[A-Z\d$(-])|(?:the )?\w+[.!]?$)"
    r"|(?:actually|sorry|apologies|wait|(?<=[.,?!—] )no(?=[,.:]| [—-]))(?:[,.:]| [—-])? "
    r"(?=(?:[$€£]?[\w.]{1,20}|\d[\d.,]{0,20} \w{1,12}\.?)$))",
    re.I | re.M,
)
ANSWER_LABEL = (
    r"\banswer(?: to (?:the|this|your) (?:question|problem))?\"?"
    r"(?: ?[:=]|'s| (?:is|was|would be|should be|must be|will be)\b:?)"
)
# "The answer is 381. Actually, 340 + 51 = 391."
RETHINK = re.compile(r"(?:^|(?<=[.!?—] ))(?:but )?(?:actually|wait|hold on|hmm+)\b", re.I | re.M)
# "So it is 391."
CONCLUSION = re.compile(
    r"\b(?:so(?! far| that| on)|therefore|thus|hence|in total|altogether|in all|overall|finally"
    r"|in conclusion|consequently)\b",
    re.I,
)


def untagged(text: str) -> str:
    """With "It's Paris, isn't it?" as the statement that it is."""
    return _TAG_QUESTION.sub(".", text)


def before(text: str, start: int) -> str:
    """The few words of the sentence that lead up to a position, in lower case."""
    return _SENTENCE_END.split(text[max(0, start - _REACH) : start])[-1].lower()


def after(text: str, end: int) -> str:
    """The next few words of the sentence, with its closing mark, in lower case."""
    stop = _SENTENCE_END.search(text, end, end + _REACH)
    return text[end : stop.start() + 1 if stop else end + _REACH].lower()


def denied(text: str, start: int, end: int, question: Question) -> bool:
    """Whether the mention is negated, called wrong, or attributed to other people."""
    lead = before(text, start)
    if len(lead) > 1:
        if _DENIAL_BEFORE.search(lead) or _MISTAKE.search(lead):
            return True
        verb = _NEGATED_VERB.search(lead)
        if verb and (verb[1] in _TIES or stem(verb[1]) in question.topic) and not question.negative:
            return True
        if _HEARSAY.search(lead) and _CONTRAST.search(text, end, end + 2 * _REACH):
            return True
    verdict = _DENIAL_AFTER.match(text[end : end + _REACH].lower())
    if not verdict or question.negative:
        return False
    if verdict["rest"] is None:
        return True
    # "Mercury isn't the closest" denies it; "Canberra isn't the biggest city" is a remark.
    rest = verdict["rest"].split()
    denies = next(filter(None, map(topic, rest)), None)
    return not denies or rest[1:] == ["it"] or bool(denies & (question.topic | _VERDICT_WORDS))


def supposed(text: str, start: int) -> bool:
    """Whether it is about some other case: "if you meant X, the answer would be Y"."""
    return "would be" in text[start : start + 20] and before(text, start).startswith(
        ("if ", "had ")
    )


def unsure(text: str, start: int, end: int) -> bool:
    return bool(_UNSURE.search(before(text, start)) or _UNSURE.search(after(text, end)))


def last_correction(text: str) -> int:
    """Where the text last takes back what it said before; 0 if it never does."""
    return max((match.end() for match in _CORRECTION.finditer(text)), default=0)
