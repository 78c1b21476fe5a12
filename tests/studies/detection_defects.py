"""One function per defect: a generated audit with that defect planted in it."""

import numpy as np
import pandas as pd
from scipy.special import ndtri

from tests.studies.detection_worlds import CHOICES, make_world, pick

TWO_CLASSES = CHOICES["balance"][:-1]
TRAINED = ("logistic", "forest", "boosting")
# A fault in a fifth of the rows takes more rows to see than a fault in all of them.
LARGE = {"rows": (2_000, 4_000), "rarest": 250}


def sound(rng):
    """Half are also sliced by a feature, so that the slices differ in their mix of cases."""
    world = make_world(rng, risk=("logistic", "curved"))
    if rng.random() < 0.5:
        world.slices.append(pick(rng, world.features))
    return world


def target_leakage(rng):
    """A number, a code or a pattern of gaps with an AUC of 0.98 to 1 by itself."""
    world = make_world(rng)
    label, classes = world.table.label.to_numpy(), world.logits.shape[1]
    area, form = rng.uniform(0.98, 1), pick(rng, ("number", "code", "gaps")[: 2 + (classes == 2)])
    noise = rng.normal(size=len(label))
    redrawn = rng.random(len(label)) < 2 * (1 - area)
    copy = np.where(redrawn, rng.integers(classes, size=len(label)), label)
    world.table["leak"] = {
        "number": label * np.sqrt(2) * ndtri(area) + noise,
        "code": np.array(["open", "closed", "void"])[copy],
        "gaps": np.where(copy == 1, noise, np.nan),
    }[form]
    world.features.append("leak")
    world.traits |= {"form": form, "size": area}
    return world


def duplicate_rows(rng):
    """5% to 50% of the test rows are copies of training rows."""
    world = _wide_if_few_valued(rng, layout=("table",))
    share = np.exp(rng.uniform(np.log(0.05), np.log(0.5)))
    rows = np.arange(len(world.table))
    copies = rng.choice(rows[world.late], round(share * world.test_rows), replace=False)
    rows[copies] = rng.choice(rows[~world.late], len(copies), replace=False)
    for name in (*world.features, "label"):
        world.table[name] = world.table[name].to_numpy()[rows]
    world.logits = world.logits[rows]
    world.traits["size"] = share
    return world


def overfitting(rng):
    """An unpruned tree, a single nearest neighbour, or a forest of two trees."""
    world = _wide_if_few_valued(rng, model=("forest",))
    world.traits["model"], estimator, params = pick(
        rng,
        (
            ("tree", "sklearn.tree.DecisionTreeClassifier", {}),
            ("neighbour", "sklearn.neighbors.KNeighborsClassifier", {"n_neighbors": 1}),
            ("two trees", "forest", {"n_estimators": 2}),
        ),
    )
    world.model = {"estimator": estimator, "params": params}
    if world.traits["model"] == "neighbour" and "weight" in world.table:
        # It cannot learn from weights, so the audit would be refused.
        del world.table["weight"]
        world.traits["design"] = "plain"
    return world


def no_skill(rng):
    """The labels are shuffled."""
    world = make_world(rng)
    world.table["label"] = rng.permutation(world.table.label)
    return world


def inverted_scores(rng):
    """Scores are for the other class, or the training table codes the classes the other way."""
    world = make_world(rng, balance=TWO_CLASSES, layout=("table",))
    world.logits = -world.logits
    world.table.loc[~world.late, "label"] = 1 - world.table.label
    return world


def miscalibration(rng):
    """Odds or log odds are off by a factor of 2.5 to 4, or training rebalanced a rare class."""
    factor, form = rng.uniform(2.5, 4), pick(rng, ("high", "low", "bold", "timid", "rebalanced"))
    if form == "rebalanced":
        world = make_world(rng, model=TRAINED, balance=TWO_CLASSES[2:])
        params = world.model.get("params", {}) | {"class_weight": "balanced"}
        world.model = world.model | {"params": params}
    else:
        world = make_world(rng, model=("given",))
        centre = np.log(world.traits["balance"])
        if form in ("high", "low"):
            world.logits[:, 1] += np.log(factor if form == "high" else 1 / factor)
        else:
            stretch = factor if form == "bold" else 1 / factor
            world.logits = centre + (world.logits - centre) * stretch
    world.traits |= {"form": form, "size": factor}
    return world


def small_sample(rng):
    """The test rows expect 5 to 20 of the rarest class."""
    return make_world(rng, rows=(10, 11), rarest=rng.integers(5, 21))


def slice_gap(rng):
    """In one of three to five slices, 50% to 100% of the labels are shuffled."""
    world = make_world(rng, **LARGE)
    share = rng.uniform(0.5, 1)
    hit = (world.table.region == "a") & (rng.random(len(world.table)) < share)
    world.table.loc[hit, "label"] = rng.permutation(world.table.label[hit])
    world.traits["size"] = share
    return world


def weak_segment(rng):
    """Where one or two features mark out 10% to 30% of the test rows, 35% to 70% change class."""
    world = make_world(rng, layout=("table", "time"), **LARGE)
    inside = np.zeros(1)
    while not 0.1 <= inside.mean() <= 0.3:
        names = rng.choice(world.features, rng.integers(1, 3), replace=False)
        inside = np.all([_side(rng, world.table[name]) for name in names], axis=0)
    share = rng.uniform(0.35, 0.7)
    hit = inside & world.late & (rng.random(len(inside)) < share)
    world.table.loc[hit, "label"] = (world.table.label[hit] + 1) % world.logits.shape[1]
    world.traits["size"] = share
    return world


def drift(rng):
    """In later rows, a number moves 0.5 to 1 SD, or 20% to 40% turn blank, constant or class 1."""
    world = make_world(rng, layout=("table", "time"))
    size, form = rng.uniform(0.2, 0.4), pick(rng, ("moved", "blank", "constant", "label"))
    table, later = world.table, world.late
    if world.model is None and world.traits["layout"] == "time":
        later = np.arange(len(table)) >= len(table) - world.test_rows // 2
    hit, name = later & (rng.random(len(table)) < size), pick(rng, world.features)
    if form == "moved":
        table.loc[later, "x0"] += 2.5 * size * table.x0.std()
    elif form == "blank":
        table.loc[hit, name] = np.nan
    elif form == "constant":
        table.loc[hit, name] = table[name].value_counts().index[-1]
    else:
        # Enough rows are hit to move that share of all rows, not of the other classes alone.
        hit = later & (rng.random(len(table)) < size / (1 - world.traits["balance"][1]))
        table.loc[hit, "label"] = 1
    world.traits |= {"form": form, "size": size}
    return world


def _wide_if_few_valued(rng, **allowed):
    """In a narrow table of few values every row recurs, so none can be told or learnt by heart."""
    features = pick(rng, CHOICES["features"])
    columns = (20,) if features == "few-valued" else CHOICES["columns"]
    return make_world(rng, features=(features,), columns=columns, **allowed)


def _side(rng, column):
    value = pick(rng, column.dropna().to_numpy())
    if not pd.api.types.is_numeric_dtype(column):
        return column == value
    return column >= value if rng.random() < 0.5 else column <= value


DEFECTS = (
    target_leakage,
    duplicate_rows,
    overfitting,
    no_skill,
    inverted_scores,
    miscalibration,
    small_sample,
    slice_gap,
    weak_segment,
    drift,
)
