"""Solves each reasoning template from its prompt alone, sharing no code with the generators.

Where a generator uses a formula, these search or step; where it steps, they work backwards.
"""

import re
from fractions import Fraction
from itertools import count, permutations

NAME = r"[A-Z][a-z]+"
PLACES = ["first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth"]
WEEK = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"]
MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"]
SIZES = {
    "meters": 1,
    "centimeters": Fraction(1, 100),
    "kilometers": 1000,
    "grams": 1,
    "kilograms": 1000,
    "liters": 1,
    "milliliters": Fraction(1, 1000),
    "seconds": 1,
    "minutes": 60,
    "hours": 3600,
    "days": 86_400,
    "weeks": 604_800,
}
MEMBERS = {
    "fruits": "apple|pear|banana|plum|peach|lemon|mango",
    "animals": "goat|rabbit|horse|cat|dog|donkey|pig",
    "tools": "hammer|saw|drill|wrench|chisel|screwdriver|shovel",
    "musical": "flute|violin|drum|trumpet|guitar|harp|piano",
}


def find(pattern, text):
    return only(re.findall(pattern, text))


def only(values):
    (value,) = set(values)
    return value


def numbers(text):
    return [int(digits) for digits in re.findall(r"\d+", text)]


def place_asked(text):
    ask = text.rpartition(". ")[2]
    return next((place for place, word in enumerate(PLACES) if word in ask), 0)


def day_numbers(text):
    """Each date as days since 2018, a span in which every fourth year is a leap year."""

    def months(year):
        return [31, 28 + (year % 4 == 0), 31, 30, 31, 30, 31, 31, 30, 31, 30, 31]

    return [
        sum(sum(months(earlier)) for earlier in range(2018, int(year)))
        + sum(months(int(year))[: MONTHS.index(month[:3])])
        + int(day)
        for month, day, year in re.findall(rf"({NAME}) (\d+), (\d{{4}})", text)
    ]


def amounts(text):
    found = re.findall(rf"(\d[\d.]*) ({'|'.join(SIZES)})", text)
    return [Fraction(amount) * SIZES[unit] for amount, unit in found]


def unit_asked(text):
    return SIZES[find(r"[Hh]ow many (\w+)", text)]


def shopping(text, _):
    cost = sum(int(n) * int(price) for n, price in re.findall(r"(\d+) \w+ at \$(\d+)", text))
    return numbers(text)[-1] - cost if "change" in text else cost


def passengers(text, _):
    aboard = Fraction(numbers(text)[0])
    for who, way in re.findall(r"(\d+|half)[a-z ]*? get (on|off)", text.partition(".")[2]):
        aboard += (aboard / 2 if who == "half" else int(who)) * (1 if way == "on" else -1)
        assert aboard >= 0
    return aboard


def ages(text, _):
    given = numbers(text)
    assert find(rf"old is ({NAME})", text) == find(rf"({NAME}) \w+ \d+ (?:times|years older)", text)
    if "older" in text:
        return sum(given)
    ago, times, ahead, total = given if "ago" in text else (0, given[0], 0, given[1])
    return only(a for a in range(200) if a - ago == times * (total - 2 * ahead - a - ago))


def packing(text, _):
    holders, each, *rest = numbers(text)
    if not rest:
        return holders * each
    lost, *found, size = rest
    return len(range(0, holders * each - lost + sum(found), size))


def journey(text, _):
    given = numbers(text)
    if "catch up" not in text:
        return sum(hours * speed for hours, speed in zip(given[::2], given[1::2]))
    slow, late, fast, stop = given
    return next(slow * hour for hour in count(1) if fast * (hour - late - stop) == slow * hour)


def letters(text, _):
    letter, words = re.findall('"(.*?)"', text)
    return len(words.split(letter)) - 1


def inventory(text, _):
    members = MEMBERS[find(r"How many (\w+)", text)]
    return sum(map(int, re.findall(rf"(\d+) (?:{members})e?s\b", text)))


def multiples(text, _):
    low, high, *divisors = numbers(text)
    return sum(sum(n % d == 0 for d in divisors or [1]) == 1 for n in range(low, high + 1))


def repeats(text, _):
    word = find('"(.*)"', text)
    return len(re.findall(rf"\b{word}\b", find(r": (.*?)\.", text)))


def threshold(text, _):
    *given, limit = numbers(text)
    endings = "13579" if " odd " in text else "02468" if " even " in text else "0123456789"
    ordered = sorted(
        [limit, *(n for n in given if str(n)[-1] in endings)], reverse="greater" in text
    )
    return ordered.index(limit)


def weekday(text, _):
    return (WEEK * 300)[WEEK.index(find("|".join(WEEK), text)) + sum(numbers(text))]


def days_apart(text, _):
    first, second = day_numbers(text)
    assert re.findall(r"he (\w+) is on", text) == list(find(r"after the (\w+) is the (\w+)", text))
    return second - first


def due_date(text, options):
    due = day_numbers(text)[0] + numbers(text)[-1]
    return only(option for option in options if day_numbers(option) == [due])


def clock(text, _):
    _, hour, minute, last_hour, last_minute, *breaks = numbers(text)
    minutes = (last_hour + 24 * ("next day" in text) - hour) * 60 + last_minute - minute
    return minutes - (breaks[0] * breaks[1] if breaks else 0)


def schedule(text, _):
    first, last = day_numbers(text)
    return len(range(first, last + 1, int(find(r"every (\d+)", text))))


def comparisons(text, options):
    below = {name: set() for name in options}
    for a, word, b in re.findall(rf"({NAME}) is (\w+) than ({NAME})", text):
        high, low = (a, b) if word[:-2] == find(r"(\w+)est\?", text) else (b, a)
        below[high].add(low)
    for _ in options:
        below = {name: lows.union(*(below[low] for low in lows)) for name, lows in below.items()}
    assert sorted(map(len, below.values())) == list(range(len(options)))
    return only(n for n in options if len(below[n]) == len(options) - 1 - place_asked(text))


def race(text, _):
    order = re.findall(NAME, find(r"last is (.*?)\.", text))
    for name, way, places in re.findall(rf"({NAME}) \w+ (up|back) (\d)", text):
        for _ in range(int(places)):
            ahead = order.index(name) - (way == "up")
            assert ahead >= 0
            order[ahead], order[ahead + 1] = order[ahead + 1], order[ahead]
    return order[place_asked(text)]


def scores(text, _):
    got = {name: Fraction(n) for name, n in re.findall(rf"({NAME}) scored (\d+(?:\.\d+)?)", text)}
    assert len(set(got.values())) == len(got)
    return only(n for n in got if sum(s > got[n] for s in got.values()) == place_asked(text))


def alphabet(text, _):
    words = find(r": (.*?)\.", text).split(", ")
    return only(word for word in words if sum(w < word for w in words) == place_asked(text))


def seating(text, options):
    rules = {
        rf"({NAME}) sits directly to the left of ({NAME})": {1},
        rf"({NAME}) sits somewhere to the left of ({NAME})": set(range(1, 9)),
        rf"({NAME}) sits next to ({NAME})": {-1, 1},
        rf"({NAME}) does not sit next to ({NAME})": set(range(-9, 9)) - {-1, 1},
        rf"one person sits between ({NAME}) and ({NAME})": {-2, 2},
    }
    clues = [(a, b, gaps) for rule, gaps in rules.items() for a, b in re.findall(rule, text)]
    return only(
        row[place_asked(text)]
        for row in permutations(options)
        if all(row.index(b) - row.index(a) in gaps for a, b, gaps in clues)
    )


def metric(text, _):
    return sum(amounts(text)) / unit_asked(text)


duration = metric


def made_up_units(text, _):
    story, _, ask = text.partition("How many ")
    rates = re.findall(r"1 (\w+) is worth (\d+) (\w+)s", story)
    worth = {ask.split()[0][:-1]: Fraction(1)}
    for large, rate, small in rates * len(rates):
        if small in worth:
            worth[large] = worth[small] * int(rate)
        elif large in worth:
            worth[small] = worth[large] / int(rate)
    return sum(int(n) * worth[unit] for n, unit in re.findall(r"(\d+) (\w+)s", ask))


def rate(text, _):
    text = text.replace("an hour", "1 hours").replace("a minute", "1 minutes")
    amount, period, *time = amounts(text)
    return amount / period * sum(time) / unit_asked(text)


def portions(text, _):
    left, *used, size = amounts(text)
    left, made = left - sum(used), 0
    while left >= size:
        left, made = left - size, made + 1
    return left / unit_asked(text) if "left over" in text else made


def swaps(text, _):
    thing = find(r"Who has the (\w+)", text)
    holder = find(rf"({NAME}) has the {thing}\b(?! now)", text)
    for a, b in re.findall(rf"Then ({NAME}) and ({NAME})", text):
        holder = {a: b, b: a}.get(holder, holder)
    return holder


def gifts(text, _):
    name = find(rf"does ({NAME}) have", text)
    gains = re.findall(rf"{name} (?:has|takes) (\d+)|(\d+) \w+ to {name}", text)
    losses = re.findall(rf"{name} gives (\d+)|(\d+) \w+ from {name}", text)
    return sum(int(a or b) for a, b in gains) - sum(int(a or b) for a, b in losses)


def containers(text, _):
    thing = find(r"Where is the (\w+)", text)
    at = find(rf"the {thing} is in the (\w+)", text)
    for verb, a, b in re.findall(r"(moves|empties|contents of) the (\w+) \w+ the (\w+)", text):
        if a in (thing, at):
            at = b
        elif verb == "contents of" and b == at:
            at = a
    return at


def circle(text, _):
    people = re.findall(NAME, text.partition(" sit ")[0])
    start = people.index(find(rf"({NAME}) holds a", text))
    forth, back = (
        sum(map(int, re.findall(rf"(\d+) seats? {way}", text)))
        for way in ("clockwise", "counterclockwise")
    )
    return people[(start + forth - back) % len(people)]


def rooms(text, _):
    """The thing is wherever its last holder was when they last had it."""

    def room_of(name, end):
        return re.findall(rf"{name} (?:is in|goes to) the (\w+)", text[:end])[-1]

    events = list(re.finditer(rf"({NAME}) (picks up|puts down|hands) the \w+(?: to (\w+))?", text))
    for before, event in zip(events, events[1:]):  # the story must be possible
        if before[2] == "puts down":
            assert event[2] == "picks up"
            assert room_of(event[1], event.start()) == room_of(before[1], before.start())
        else:
            assert event[1] == (before[3] or before[1])
            assert room_of(event[1], event.start()) == room_of(event[3] or event[1], event.start())
    last = events[-1]
    return room_of(last[3] or last[1], last.start() if last[2] == "puts down" else len(text))
