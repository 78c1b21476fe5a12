"""Generated audits with nothing wrong: a table whose true risks are known, and a model for it."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
from scipy.special import softmax

TEST_SHARE = 0.4
ENTITY_ROWS = 4
MODELS = {
    "logistic": {"estimator": "logistic"},
    "forest": {"estimator": "forest", "params": {"n_estimators": 20, "min_samples_leaf": 5}},
    "boosting": {
        "estimator": "boosting",
        # The preset's penalty suits its hundred rounds, and would leave thirty unfinished.
        "params": {"max_iter": 30, "max_depth": 3, "l2_regularization": 0, "min_samples_leaf": 20},
    },
    "given": None,
}
CHOICES = {
    "model": tuple(MODELS),
    "features": ("numbers", "mixed", "few-valued"),
    "balance": ((0.5, 0.5), (0.7, 0.3), (0.85, 0.15), (0.95, 0.05), (0.45, 0.33, 0.22)),
    "design": ("plain", "plain", "weighted", "grouped"),
    "layout": ("split", "table", "time"),
    "columns": (4, 6, 9, 12),
    "risk": ("logistic",),
}


@dataclass
class World:
    """Rows are in the order of time, so the test rows of a table or time layout are the last."""

    traits: dict
    table: pd.DataFrame
    features: list[str]
    logits: np.ndarray
    """Per row and class. Given scores are made from these."""
    model: dict | None
    test_rows: int
    slices: list[str] = field(default_factory=lambda: ["region"])

    @property
    def late(self):
        return np.arange(len(self.table)) >= len(self.table) - self.test_rows

    def arguments(self, rng):
        """The table and the keywords of `reportgen.audit`."""
        table, layout = self.table.copy(), self.traits["layout"]
        settings = {"target": "label", "features": self.features, "slices": self.slices}
        settings |= {"seed": int(rng.integers(1_000_000)), "jobs": 1}
        settings |= {role: role for role in ("weight", "group") if role in table}
        risks = softmax(self.logits, axis=1)
        if self.model is not None:
            # Folds bear on none of the planted defects, so only sound audits pay for them.
            settings |= {"models": {"model": self.model}, "folds": 0, "test_size": TEST_SHARE}
        elif risks.shape[1] == 2:
            table["score"] = risks[:, 1]
            settings["scores"] = ["score"]
        else:
            table[[f"p_{k}" for k in range(risks.shape[1])]] = risks
            settings["class_scores"] = "p_"
        if layout == "table":
            return table[self.late], settings | {"train": table[~self.late]}
        if layout == "time":
            table["day"] = np.arange(len(table))
            settings["time"] = "day"
        return table if self.model else table[self.late], settings


def make_world(rng, rows=(400, 3_000), rarest=80, **allowed):
    """`rows` bounds the test rows, which grow until they expect `rarest` of every class."""
    traits = {name: pick(rng, options) for name, options in (CHOICES | allowed).items()}
    test_rows = round(max(np.exp(rng.uniform(*np.log(rows))), rarest / min(traits["balance"])))
    size = round(test_rows / TEST_SHARE)
    entity = np.arange(size) // (ENTITY_ROWS if traits["design"] == "grouped" else 1)

    # Features share a factor, and half of their variance lies between entities.
    own = rng.normal(size=(size, traits["columns"] + 1))
    latent = (own + rng.normal(size=own.shape)[entity]) / np.sqrt(2)
    shared = rng.uniform(0, 0.5)
    latent = np.sqrt(shared) * latent[:, :1] + np.sqrt(1 - shared) * latent[:, 1:]
    columns, effects = zip(
        *(_feature(rng, traits["features"], i, column) for i, column in enumerate(latent.T)),
        strict=True,
    )
    table = pd.DataFrame({f"x{i}": column for i, column in enumerate(columns)})
    features = list(table)

    if traits["risk"] == "curved":
        # One effect levels off, one is U-shaped, and two interact.
        first, second, third, *rest = (each - np.mean(each) for each in effects)
        effects = 1.5 * np.tanh(2 * first), 1.5 * np.abs(second), third, first * third, *rest
    logits = _logits(rng, np.column_stack(effects), traits["balance"])
    table["label"] = (logits + rng.gumbel(size=logits.shape)).argmax(axis=1)
    table["region"] = rng.choice(list("abcde")[: rng.integers(3, 6)], size)[entity]
    if traits["design"] == "weighted":
        table["weight"] = rng.lognormal(0, 0.5, size)
    if traits["design"] == "grouped":
        table["group"] = entity
    return World(traits, table, features, logits, MODELS[traits["model"]], test_rows)


def pick(rng, options):
    return options[rng.integers(len(options))]


def _feature(rng, kind, place, latent):
    """A column, and what it adds to the risk."""
    if kind == "few-valued":
        levels = np.digitize(latent, np.sort(rng.uniform(-1, 1, rng.integers(1, 4))))
        return levels.astype(float), levels
    if kind == "mixed" and place % 3 == 1:
        levels = np.digitize(latent, np.sort(rng.normal(size=rng.integers(2, 8))))
        return np.array(list("ABCDEFGH"))[levels], rng.normal(size=8)[levels]
    if kind == "mixed" and place % 3 == 2:
        gaps = rng.random(len(latent)) < 0.15
        return np.where(gaps, np.nan, latent), np.where(gaps, 0, latent)
    return latent, latent


def _logits(rng, effects, balance):
    """Linear in the effects, with an AUC of about 0.75 to 0.9 and the given class shares."""
    effects = effects - effects.mean(axis=0)
    logits = effects @ rng.normal(size=(effects.shape[1], len(balance)))
    logits -= logits.mean(axis=1, keepdims=True)
    logits *= rng.uniform(1.2, 2.4) / (2 if len(balance) == 2 else np.sqrt(3)) / logits.std()
    for _ in range(15):
        logits += np.log(balance / softmax(logits, axis=1).mean(axis=0))
    return logits
