"""Simulated populations of labelled items, whose true scores are known exactly."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from evalcore.arrays import Bools, Floats, Ints

SKEW = 20
"""In a skewed population the commonest class is this many times the rarest, with a constant ratio between ranks."""
TOPIC = 0.5
"""The chance that an item in a group takes the group's own class."""
RIVAL_ERRORS = 1.25
"""The second model's error rate, as a multiple of the first's."""


@dataclass(frozen=True)
class Draw:
    """One data set."""

    gold: Ints
    model: Ints
    rival: Ints
    twin: Ints
    """A model that is exactly as good as `model`."""
    annotators: Ints
    """Annotators by items."""
    groups: Ints | None


@dataclass(frozen=True)
class Population:
    """Every source is right with one probability, and otherwise picks among the other classes by their shares."""

    classes: int
    items: int
    skewed: bool
    right: float
    group_size: int = 1
    """The mean size of a group; sizes vary at random."""
    correlation: float = 0.2
    """Between being right on two items of one group."""
    annotators: int = 2

    @cached_property
    def shares(self) -> Floats:
        weights = np.geomspace(SKEW if self.skewed else 1, 1, self.classes)
        return np.asarray(weights / weights.sum())

    @cached_property
    def mistakes(self) -> Floats:
        """For each true class, the chances of each wrong label."""
        others = self.shares * (1 - np.eye(self.classes))
        return np.asarray(others / others.sum(1, keepdims=True))

    @property
    def rival_right(self) -> float:
        return 1 - RIVAL_ERRORS * (1 - self.right)

    def confusion(self, right: float) -> Floats:
        """The share of the population in each cell of gold by prediction."""
        return np.asarray(self.shares[:, None] * (right * np.eye(self.classes) + (1 - right) * self.mistakes))

    def f1(self, right: float) -> Floats:
        table = self.confusion(right)
        return np.asarray(2 * table.diagonal() / (table.sum(0) + table.sum(1)))

    @cached_property
    def agreement(self) -> float:
        """Kappa, and equally alpha, since the annotators are alike. They share each group's difficulty."""
        shared = self.correlation * self.right * (1 - self.right) * (self.group_size > 1)
        both_right, both_wrong = self.right**2 + shared, (1 - self.right) ** 2 + shared
        observed = both_right + both_wrong * self.shares @ (self.mistakes**2).sum(1)
        chance = (self.confusion(self.right).sum(0) ** 2).sum()
        return float((observed - chance) / (1 - chance))

    def draw(self, rng: np.random.Generator) -> Draw:
        groups = self._groups(rng)
        gold = rng.choice(self.classes, self.items, p=self.shares)
        if groups is not None:
            topics = rng.choice(self.classes, groups[-1] + 1, p=self.shares)
            gold = np.where(rng.random(self.items) < TOPIC, topics[groups], gold)
        # On half of the items the models share their luck, as real models share their hard items.
        shared, luck = rng.random(self.items) < 0.5, rng.random(self.items)
        model, rival, twin = (
            self._label(gold, np.where(shared, luck, rng.random(self.items)) < self._skill(right, groups, rng), rng)
            for right in (self.right, self.rival_right, self.right)
        )
        skill = self._skill(self.right, groups, rng)
        annotators = np.stack([self._label(gold, rng.random(self.items) < skill, rng) for _ in range(self.annotators)])
        return Draw(gold, model, rival, twin, annotators, groups)

    def predict(self, draw: Draw, rng: np.random.Generator) -> Ints:
        """Another model that is exactly as good as the draw's, with its own luck."""
        return self._label(draw.gold, rng.random(self.items) < self._skill(self.right, draw.groups, rng), rng)

    def _groups(self, rng: np.random.Generator) -> Ints | None:
        if self.group_size == 1:
            return None
        n_groups = self.items // self.group_size
        sizes = 1 + rng.multinomial(self.items - n_groups, rng.dirichlet(np.full(n_groups, 4.0)))
        return np.repeat(np.arange(n_groups), sizes)

    def _skill(self, right: float, groups: Ints | None, rng: np.random.Generator) -> Floats:
        """The chance of being right on each item: the same within a group, and beta-distributed between groups."""
        if groups is None:
            return np.full(self.items, right)
        strength = 1 / self.correlation - 1
        skills: Floats = rng.beta(right * strength, (1 - right) * strength, groups[-1] + 1)
        return skills[groups]

    def _label(self, gold: Ints, right: Bools, rng: np.random.Generator) -> Ints:
        labels, wrong = gold.copy(), np.flatnonzero(~right)
        thresholds = self.mistakes.cumsum(1)[gold[wrong], :-1]
        labels[wrong] = (rng.random((len(wrong), 1)) >= thresholds).sum(1)
        return labels


@dataclass(frozen=True)
class Ratings:
    """Raters see an item's normal value through normal noise, and round it to a scale that spans five deviations."""

    steps: int
    items: int
    raters: int
    reliability: float
    """The share of a rating's variance that the item explains, before rounding."""
    shift: float = 0.0
    """How far the mean lies above the middle of the scale, in deviations. At 1.5 many ratings are the top one."""
    slips: float = 0.0
    """The chance that a rating is any step at random."""

    def draw(self, rng: np.random.Generator, items: int | None = None) -> Ints:
        """Raters by items."""
        shape = (self.raters, items or self.items)
        noise = np.sqrt(1 - self.reliability) * rng.normal(size=shape)
        seen = self.shift + np.sqrt(self.reliability) * rng.normal(size=shape[1]) + noise
        ratings = np.clip((seen / 5 + 0.5) * self.steps, 0, self.steps - 1).astype(int)
        return np.where(rng.random(shape) < self.slips, rng.integers(self.steps, size=shape), ratings)


@dataclass(frozen=True)
class Crowd:
    """Annotators of unequal skill, drawn afresh for each data set. A wrong label is any other one."""

    annotators: int
    items: int
    judgments: int
    """On each item."""
    spread: float
    """The correlation between being right on two items of one annotator; 0 if all are alike."""
    uneven: bool = False
    """Whether workloads fall off as 1 / rank."""
    classes: int = 3
    right: float = 0.8

    @property
    def agreement(self) -> float:
        """Alpha among all such annotators."""
        observed = self.right**2 + (1 - self.right) ** 2 / (self.classes - 1)
        return (observed - 1 / self.classes) / (1 - 1 / self.classes)

    def draw(self, rng: np.random.Generator) -> tuple[Ints, Ints, Ints]:
        """The item, annotator and label of each judgment."""
        strength = 1 / max(self.spread, 1e-6) - 1
        skill = rng.beta(self.right * strength, (1 - self.right) * strength, self.annotators)
        eagerness = 1 / np.arange(1, self.annotators + 1) if self.uneven else np.ones(self.annotators)
        arrival = rng.exponential(size=(self.items, self.annotators)) / eagerness
        annotator = np.argpartition(arrival, self.judgments - 1, axis=1)[:, : self.judgments].ravel()
        item = np.repeat(np.arange(self.items), self.judgments)
        slip = np.where(rng.random(len(item)) < skill[annotator], 0, rng.integers(1, self.classes, len(item)))
        return item, annotator, (rng.integers(self.classes, size=self.items)[item] + slip) % self.classes
