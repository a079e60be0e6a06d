"""Texas Hold'em. A player sees the board and their own hand, and takes all other deals to be equally likely.

The letter `w1` says that player 1 alone wins the showdown, and `tie` that nobody does.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache, partial
from itertools import combinations
from math import comb, prod
from operator import itemgetter
from random import Random
from typing import TypeAlias

import numpy as np
from phevaluator.evaluator import evaluate_cards

from cilogic.errors import InputError, Place
from cilogic.logic.variables import Variable
from cilogic.structures.agents import Knowledge
from cilogic.structures.implicit import ImplicitStructure
from cilogic.structures.structure import Structure, UndeterminedError

Cards: TypeAlias = tuple[int, ...]  # highest first, numbered as the ranking library does
Deal: TypeAlias = tuple[Cards, ...]  # the board cards still to come, then each player's hand

MAX_PLAYERS = 10
_RANKS, _SUITS = "23456789TJQKA", "cdhs"
_SUIT_OF = {symbol: position % 4 for position, symbol in enumerate(_SUITS + "♣♦♥♠♧♢♡♤")}
_CARD = re.compile(rf"(10|[2-9TJQKA])([{''.join(_SUIT_OF)}])\ufe0f?|([^\s,])", re.IGNORECASE | re.ASCII)


def read_cards(text: str) -> Cards:
    if not isinstance(text, str):
        raise InputError("bad-card", f"expected cards as text, found {type(text).__name__}", hint='write "As Kd"')
    text, cards = " ".join(text.split()), []
    for found in _CARD.finditer(text):
        if found[3]:
            hint = "a card is a rank (2 to 9, T, J, Q, K, A) and a suit (c, d, h, s), as in `Ks`"
            raise InputError("bad-card", "this is not a card", Place.at(text, found.start()), hint)
        cards.append(4 * _RANKS.index(found[1].upper().replace("10", "T")) + _SUIT_OF[found[2].lower()])
    return _ordered(cards)


def cards_text(cards: Sequence[int]) -> str:
    return " ".join(_RANKS[card // 4] + _SUITS[card % 4] for card in cards)


def read_table(board: str, hands: Sequence[str]) -> tuple[Cards, tuple[Cards, ...]]:
    """The board and the hands, checked."""
    shown, held = read_cards(board), tuple(map(read_cards, hands))
    if len(shown) not in (0, 3, 4, 5):
        raise InputError("bad-deal", f"the board has {len(shown)} cards, not 0, 3, 4 or 5")
    for player, hand in enumerate(held, 1):
        if len(hand) != 2:
            raise InputError("bad-deal", f"the hand of player {player} has {len(hand)} cards, not 2")
    dealt = [*shown, *(card for hand in held for card in hand)]
    if repeated := [card for card in dealt if dealt.count(card) > 1]:
        raise InputError("bad-deal", f"{cards_text(repeated[:1])} is dealt twice")
    return shown, held


class Showdown(Structure):
    """The paper's structure: two players and a full board, with all 1,070,190 pairs of hands."""

    def __init__(self, board: Cards) -> None:
        self.board = board
        self._hands = list(combinations(_deck_without(board), 2))
        strength = np.array([-evaluate_cards(*board, *hand) for hand in self._hands], dtype=np.int16)
        bits = np.array([1 << high | 1 << low for high, low in self._hands], dtype=np.int64)
        self._first, self._second = map(np.ascontiguousarray, np.nonzero(bits[:, None] & bits == 0))
        lead, size = strength[self._first] - strength[self._second], len(self._first)
        false_at = {"w1": lead <= 0, "w2": lead >= 0, "tie": lead != 0}
        weights = np.ones(size, dtype=np.int8)
        agents = {"1": Knowledge(weights, self._first), "2": Knowledge(weights, self._second)}
        super().__init__(size, {Variable(name): false.view(np.int8) for name, false in false_at.items()}, agents)

    def state(self, name: object) -> int:
        """A state is named by its two hands: `("As Kd", "Kc 3h")`, or `"As Kd / Kc 3h"`."""
        if not isinstance(name, str | tuple | list):
            return super().state(name)
        _, hands = read_table(cards_text(self.board), name.split("/") if isinstance(name, str) else name)
        if len(hands) != 2:
            raise InputError("unknown-state", "a state is two hands", hint='write "As Kd / Kc 3h"')
        first, second = map(self._hands.index, hands)  # type: ignore[arg-type]
        return int(np.argmax((self._first == first) & (self._second == second)))

    def state_name(self, state: int) -> str:
        return " / ".join(cards_text(self._hands[player[state]]) for player in (self._first, self._second))


class OpenTable(ImplicitStructure):
    """Any number of players, with board cards still to come. Two players before the flop have 2.8e12 states."""

    def __init__(self, board: Cards, players: int) -> None:
        self.board = board
        self._sizes = (5 - len(board), *[2] * (players - 1))  # of what a player cannot see
        self._winner = lru_cache(maxsize=1)(self._find_winner)
        seats = range(1, players + 1)
        letters = {f"w{seat}" if seat else "tie": partial(self._wins, seat) for seat in (*seats, 0)}
        super().__init__(
            letters,
            successors={seat: partial(self._all_deals, seat) for seat in seats},
            samplers={seat: partial(self._one_deal, seat) for seat in seats},
            views={seat: itemgetter(seat) for seat in seats},
        )

    @property
    def class_size(self) -> int:
        """How many deals a player thinks possible."""
        unseen = 50 - len(self.board)
        return prod(comb(unseen - sum(self._sizes[:at]), size) for at, size in enumerate(self._sizes))

    def state_name(self, state: Deal) -> str:
        return " / ".join(map(cards_text, state[1:])) + (f", then {cards_text(state[0])}" if state[0] else "")

    def _wins(self, seat: int, deal: Deal) -> bool:
        return self._winner(deal) == seat

    def _find_winner(self, deal: Deal) -> int:
        board = self.board + deal[0]
        if len(board) < 5:
            message = "who wins depends on board cards that are still to come"
            raise UndeterminedError("undealt-cards", message, hint="ask for a likelihood, such as K1(w1)")
        ranks = [_rank(board + hand) for hand in deal[1:]]  # the lowest is the best
        return ranks.index(min(ranks)) + 1 if ranks.count(min(ranks)) == 1 else 0

    def _one_deal(self, seat: int, deal: Deal, random: Random) -> Deal:
        cards = random.sample(_deck_without(self.board + deal[seat]), sum(self._sizes))
        parts = [_ordered([cards.pop() for _ in range(size)]) for size in self._sizes]
        return (*parts[:seat], deal[seat], *parts[seat:])

    def _all_deals(self, seat: int, deal: Deal) -> Iterator[Deal]:
        for parts in _hand_out(_deck_without(self.board + deal[seat]), self._sizes):
            yield (*parts[:seat], deal[seat], *parts[seat:])


def _hand_out(deck: Cards, sizes: tuple[int, ...]) -> Iterator[Deal]:
    if len(sizes) == 1:
        yield from zip(combinations(deck, sizes[0]))
        return
    for part in combinations(deck, sizes[0]):
        for rest in _hand_out(tuple(card for card in deck if card not in part), sizes[1:]):
            yield (part, *rest)


@lru_cache(maxsize=4096)  # in a listing of the deals, most hands meet the same board again and again
def _rank(cards: Cards) -> int:
    return int(evaluate_cards(*cards))


@lru_cache(maxsize=2048)
def _deck_without(cards: Cards) -> Cards:
    return tuple(card for card in range(51, -1, -1) if card not in cards)


def _ordered(cards: list[int]) -> Cards:
    return tuple(sorted(cards, reverse=True))
