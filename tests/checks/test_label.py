"""The label check reads one pick, knowing every label but not the right one."""

import json

import pytest

from local_llm_bench.base.errors import InputError
from local_llm_bench.checks.registry import answer_schema, grade, settled, validate

MOOD = ["negative", "neutral", "positive"]
FINE = ["very negative", "negative", "neutral", "positive", "very positive"]
SPAM = ["spam", "not spam"]
INTENTS = ["card_arrival", "card_not_working", "lost_card", "top_up", "top_up_failed", "other"]
STARS = list("12345")
YES_NO = ["yes", "no"]

SURE = [
    (MOOD, "**Negative**", "negative"),
    (MOOD, "Negative. The guest has one positive remark about the room.", "negative"),
    (MOOD, "Negative, positive words are absent.", "negative"),
    (MOOD, "**Sentiment: negative**\n\nIt starts on a positive note.", "negative"),
    (MOOD, "The review is neutral. It has no positive or negative words.", "neutral"),
    (MOOD, "The sentiment is neutral, as it has both positive and negative parts.", "neutral"),
    (MOOD, "The sentiment is positive, despite a negative remark.", "positive"),
    (MOOD, "It is not positive. It is negative.", "negative"),
    (MOOD, "Of positive, negative and neutral, I would classify it as neutral.", "neutral"),
    (MOOD, "Positive: the room.\nNegative: the staff.\n\nOverall: neutral", "neutral"),
    (MOOD, "Positive. Wait, no: negative.", "negative"),
    (MOOD, "It seems positive at first.\n<ANSWER>Negative</ANSWER>", "negative"),
    (MOOD, '{"answer": "neutral"}', "neutral"),
    (MOOD, '```json\n{"sentiment": "neutral", "why": "not very positive"}\n```', "neutral"),
    (MOOD, "positive, negative, neutral", None),
    (MOOD, "- positive\n- negative\n- neutral", None),
    (MOOD, "It could be positive, negative or neutral.", None),
    (MOOD, "The answer is positive or negative.", None),
    (MOOD, "positive; negative; neutral", None),
    (MOOD, "Positive\nNegative\nNeutral\n\nThese are the labels to choose from.", None),
    (
        MOOD,
        "The label fits the text below:\n\n Positive\nNegative\nNeutral\nReply with one word.",
        None,
    ),
    (MOOD, "Labels:\n  Positive\n  Negative\n  Neutral", None),
    (MOOD, "Labels: Positive\nNegative\nNeutral", None),
    (
        MOOD,
        "The labels are: positive (positive), negative (negative), and neutral (neutral).",
        None,
    ),
    (MOOD, "Labels: positive (praise), negative (blame) or neutral (neither).", None),
    (MOOD, "Negative (a complaint), positive words are absent.", "negative"),
    (MOOD, "It might be positive. It might be negative. It might be neutral.", None),
    (MOOD, "The sentiment is neutral to positive.", None),
    (MOOD, "positive (or maybe neutral)", None),
    (MOOD, "Mixed", None),
    (MOOD, "Neither positive nor negative: neutral.", "neutral"),
    (MOOD, "This review expresses a negative sentiment, as the parcel came late.", "negative"),
    (MOOD, "Label: positive\n\nText: Awful food.\nLabel: negative", "positive"),
    (YES_NO, "No it is not", "no"),
    (["良い", "悪い"], "良いではなく、悪いです。", "悪い"),
    (FINE, "Very positive!", "very positive"),
    (FINE, "The review is positive, but not very positive.", "positive"),
    (SPAM, "This is not spam.", "not spam"),
    (SPAM, "This isn't a spam message.", "not spam"),
    (SPAM, "It's spam.", "spam"),
    (["toxic", "non-toxic"], "This comment is nontoxic.", "non-toxic"),
    (["valid", "invalid"], "The argument is invalid. A valid one would need more.", "invalid"),
    (INTENTS, "The intent is **card arrival**.", "card_arrival"),
    (INTENTS, "top\\_up\\_failed", "top_up_failed"),
    (INTENTS, "It is top_up_failed, since no other intent fits.", "top_up_failed"),
    (["PlayMusic", "GetWeather"], "play music", "PlayMusic"),
    (["IT", "HR", "Sales"], "It should go to HR.", "HR"),
    (["C", "C++", "C#"], "The language is C++.", "C++"),
    (["A", "A-", "B+"], "A-", "A-"),
    (["-1", "0", "1"], "The score is -1.", "-1"),
    (STARS, "I would give it 4 out of 5 stars.", "4"),
    (STARS, "Rating: 2/5. It broke after 3 days.", "2"),
    (STARS, '{"answer": 3}', "3"),
    (STARS, "4.5", None),
    (YES_NO, "True", "yes"),
    (YES_NO, "No factor below 10 divides it, so the answer is yes.", "yes"),
    (YES_NO, "There is no number that divides 97. So yes, it is prime.", "yes"),
    (["TRUE", "FALSE"], "No, penguins cannot fly.", "FALSE"),
    (["true", "false"], "That is not true. Spiders are arachnids.", "false"),
    (["true", "false"], "Incorrect: spiders are arachnids.", "false"),
    (["yes", "no", "maybe"], "Maybe. Some measures say yes, but the sample is small.", "maybe"),
    (["sí", "no"], "Sí, es un elemento y no un compuesto.", "sí"),
    (["positiv", "negativ"], "Die Bewertung ist nicht positiv, sondern negativ.", "negativ"),
    (["正面", "负面"], "这条评论是负面的。", "负面"),
    (["спам", "не спам"], "Это не спам.", "не спам"),
    (["👍", "👎"], "👎", "👎"),
]
GUESSED = [
    (MOOD, "Label: negative\nPositive: none of it.", "negative"),
    (MOOD, "Sentiment: negative\nPositive: only the view.", "negative"),
    (["account", "billing"], "I am sorry to hear about your account. Call us.", "account"),
    (["account", "billing"], "Billing is not applicable, as no cost is named.", None),
    (MOOD, "POS", None),
    (MOOD, "The room is positive. The staff are negative. So it is neutral.", "neutral"),
    (MOOD, "The room is positive and the staff are negative.", None),
    (MOOD, "The writer clearly loved the place.", None),
    (MOOD, "It is not positive.", None),
    (MOOD, "<answer>positive</answer> <answer>neutral</answer>", "neutral"),
]


def expect(right, labels=MOOD):
    return {"label": {"right": right, "labels": labels}}


@pytest.mark.parametrize(("labels", "answer", "pick"), SURE + GUESSED)
def test_the_pick_is_the_same_whichever_label_is_right(labels, answer, pick):
    for right in labels:
        (found,) = grade(expect(right, labels), answer, "Classify this.").checks
        assert (found.extracted, found.passed) == (pick, pick == right)
        assert found.sure == ((labels, answer, pick) in SURE), found.reason
        assert settled(expect(right, labels), answer, "Classify this.") == pick


@pytest.mark.parametrize(
    ("question", "labels", "answer", "pick"),
    [
        ("Which is a mammal?\n1. Shark\n2. Dolphin", ["1", "2"], "The dolphin.", "2"),
        ("Answer 0 for negative or 1 for positive: Great!", ["0", "1"], "It is positive.", "1"),
        ("Is a whale a mammal?", YES_NO, "A whale is indeed a mammal.", "yes"),
        ("Is a whale a fish?", YES_NO, "A whale is not a fish.", "no"),
        ("Review: a positive mess", MOOD, 'Calling it "a positive mess" shows dislike.', None),
    ],
)
def test_the_question_helps_to_read_the_pick(question, labels, answer, pick):
    assert grade(expect(labels[0], labels), answer, question).extracted == pick


def test_only_the_model_that_is_right_scores():
    def score(model):
        rows = [MOOD[number % 3] for number in range(40)]
        return sum(grade(expect(row), model(row), "Mood?").outcome == "pass" for row in rows)

    def wrong_but_explains(right):
        wrong = MOOD[MOOD.index(right) - 1]
        return f"The review is {wrong}. It has some {right} wording, but that is not the point."

    assert score(lambda right: "It is one of: positive, negative, neutral.") == 0
    assert score(wrong_but_explains) == 0
    assert score(lambda right: right.title()) == 40


def test_the_schema_lists_the_labels_without_giving_the_right_one_away():
    schemas = {json.dumps(answer_schema(expect(pair[0], pair))) for pair in (SPAM, SPAM[::-1])}
    (schema,) = map(json.loads, schemas)
    assert schema["properties"] == {"answer": {"type": "string", "enum": ["not spam", "spam"]}}


@pytest.mark.parametrize(
    "value",
    ["spam", {"right": "x", "labels": SPAM}, {"right": "x", "labels": ["x"]}, {"labels": SPAM}],
)
def test_a_label_needs_its_set(value):
    with pytest.raises(InputError, match="the right label and all of them"):
        validate({"label": value})
