"""`python -m tests.stats.test_bradley_terry` prints the coverage in docs/measurements.md."""

import itertools
import math
import random

import pytest

from local_llm_bench.arena.ratings import FEWEST_ANSWERS
from local_llm_bench.stats.bradley_terry import Game, fit


def games(one, other, wins, losses, ties=0):
    shares = [1.0] * wins + [0.0] * losses + [0.5] * ties
    return [Game(one, other, share, f"{one}{other}{n}") for n, share in enumerate(shares)]


def simulate(trials, players, prompts, spread, luck=0.0, ties=0.0):
    """How often an interval holds the true rating, and how often a leader is named.

    Everyone meets everyone on each prompt. Ratings have the deviation `spread`. `luck` is the share
    of a vote's noise that belongs to the answers, and so is shared by every vote on them.
    """
    chance = random.Random(7)
    held = named = 0
    for _ in range(trials):
        true = [chance.gauss(0, spread) for _ in range(players)]
        played = []
        for prompt in range(prompts):
            # The difference of two Gumbel draws is logistic, so each vote follows the model.
            answers = [-math.log(chance.expovariate(1)) for _ in true]
            for i, j in itertools.combinations(range(players), 2):
                lead = (true[i] - true[j]) * math.log(10) / 400
                odds = 1 / (1 + math.exp(-lead))
                won = lead + answers[i] > answers[j] if chance.random() < luck else None
                share = float(chance.random() < odds if won is None else won)
                # Ties take equally from wins and losses, which leaves the expected share alone.
                if ties and chance.random() < ties * min(odds, 1 - odds) / (
                    odds if share else 1 - odds
                ):
                    share = 0.5
                played.append(Game(str(i), str(j), share, str(prompt)))
        (found,) = fit(played)
        for i, rating in enumerate(true):
            estimate = found[str(i)]
            held += estimate.low <= 1000 + rating - sum(true) / players <= estimate.high
        first, *rest = sorted(found.values(), reverse=True)
        named += all(one.high < first.low for one in rest)
    return held / trials / players, named / trials


def test_two_players_match_the_closed_form():
    (found,) = fit(games("a", "b", 3000, 1000))
    assert found["a"].rating - found["b"].rating == pytest.approx(400 * math.log10(3), abs=0.1)
    assert found["a"].rating + found["b"].rating == pytest.approx(2000)
    error = math.sqrt(1 / 3000 + 1 / 1000) * 400 / math.log(10) / 2
    assert found["a"].high - found["a"].low == pytest.approx(2 * 1.96 * error, rel=0.003)


def test_a_clean_sweep_is_no_close_match():
    (found,) = fit(games("a", "b", 8, 0))
    assert found["a"].low > found["b"].high


def test_a_tie_is_half_a_win():
    (tied,), (split,) = fit(games("a", "b", 6, 0, 4)), fit(games("a", "b", 8, 2))
    assert tied["a"].rating == pytest.approx(split["a"].rating)


def test_the_order_of_games_changes_nothing():
    played = games("a", "b", 7, 3) + games("b", "c", 5, 4, 2) + games("c", "a", 1, 6)
    assert fit(played) == fit(random.Random(1).sample(played, len(played)))


def test_a_chain_of_the_unbeaten_is_finite_and_in_order():
    names = "abcdefgh"
    (found,) = fit(game for pair in zip(names, names[1:]) for game in games(*pair, 300, 0))
    ratings = [found[name].rating for name in names]
    assert ratings == sorted(ratings, reverse=True)
    assert all(-6000 < one.low < one.rating < one.high < 8000 for one in found.values())


def test_groups_that_never_met_are_fitted_apart():
    played = games("a", "b", 2, 1) + games("x", "y", 1, 1) + games("z", "y", 1, 0)
    assert [sorted(group) for group in fit(played)] == [["x", "y", "z"], ["a", "b"]]
    assert len(fit(played + games("a", "z", 0, 1))) == 1


@pytest.mark.parametrize("luck", [0, 1])
def test_intervals_cover_even_when_votes_share_answers(luck):
    held, _ = simulate(100, players=6, prompts=12, spread=150, luck=luck)
    assert 0.92 <= held <= 0.99


if __name__ == "__main__":
    for players, prompts in [(2, FEWEST_ANSWERS), (2, 50), (4, FEWEST_ANSWERS), (4, 30), (8, 10)]:
        trials = 2400 // players
        cases = [(150, 0, 0), (150, 1, 0), (150, 0, 0.5), (400, 1, 0)]
        shares = [simulate(trials, players, prompts, *case)[0] for case in cases]
        shares.append(simulate(trials, players, prompts, 0, 1)[1])
        print(players, prompts, *(f"{share:.1%}" for share in shares), sep=" | ", flush=True)
