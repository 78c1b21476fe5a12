"""What it takes to rebuild a linear model: coefficients, intercepts, link and penalty."""

from typing import Any

import numpy as np
import pandas as pd

from reportgen.models.explaining.terms import Design, encoded_design, pipeline_design
from reportgen.models.explaining.tuning import layers
from reportgen.models.inputs import Arrays, Frame, Inputs
from reportgen.models.predict import Fitted
from reportgen.models.problems import caught_warnings
from reportgen.predictions import Codes, Floats
from reportgen.results.model import Coefficient, Equation, Features, Intercept, Link, Penalty, Term

MOST_COEFFICIENTS = 2_000

_STRENGTH = {
    **dict.fromkeys(("LogisticRegression", "LogisticRegressionCV", "LinearSVC", "SVC"), "C"),
    **dict.fromkeys(("RidgeClassifier", "RidgeClassifierCV"), "alpha"),
    **dict.fromkeys(("SGDClassifier", "Perceptron"), "alpha"),
}


def with_coefficients(
    features: Features,
    model: Fitted,
    table: Inputs,
    columns: pd.DataFrame,
    entity: Codes | None,
    train: Codes,
) -> Features:
    """`features` with the equation added, if the model is linear and its terms are known."""
    *wrappers, classifier = layers(model.estimator)
    weights = _weights(classifier, len(model.codes))
    if weights is None:
        return features
    if isinstance(table, Arrays) and model.encoder is not None:
        design = encoded_design(model.encoder, table, columns, entity, train)
    else:
        assert isinstance(table, Frame)
        own = Frame(columns[list(table.names)], table.by_name)
        design = pipeline_design(_steps(wrappers), own, entity, train)
    if len(design.terms) != weights.shape[1]:
        return features

    intercepts = np.zeros(len(weights)) + np.ravel(getattr(classifier, "intercept_", 0.0))
    link = _link(classifier, weights, intercepts)
    intercepts -= (weights * design.shifts).sum(axis=1)
    owners: list[int | None] = model.codes.tolist()
    if len(weights) == 1:
        # The one row points toward the estimator's second class.
        if model.class_count == 2:
            sign = 1 if model.codes[1] == 1 else -1
            weights, intercepts, owners = weights * sign, intercepts * sign, [None]
        else:
            owners = owners[1:]
    terms = _in_order(design, weights)
    coefficients = tuple(
        Coefficient(**dict(term), value=weight, class_index=owner)
        for place, term in terms[: max(1, MOST_COEFFICIENTS // len(owners))]
        for owner, weight in zip(owners, weights[:, place], strict=True)
    )
    equation = Equation(
        intercepts=tuple(
            Intercept(value=value, class_index=owner)
            for owner, value in zip(owners, intercepts, strict=True)
        ),
        link=link,
        penalty=_penalty(classifier),
        comparable=design.comparable,
        traced=design.is_traced,
    )
    return features.model_copy(
        update={
            "coefficients": coefficients,
            "coefficient_count": len(terms) * len(owners),
            "standardised": design.standardised,
            "equation": equation,
        }
    )


def _steps(wrappers: list[Any]) -> list[Any]:
    """The transformers that the rows pass through on their way to the classifier."""
    return [
        step
        for wrapper in wrappers
        if type(wrapper).__name__ == "Pipeline"
        for _, step in wrapper.steps[:-1]
        if step not in (None, "passthrough")
    ]


def _weights(estimator: Any, classes: int) -> Any:
    weights: Any = getattr(estimator, "coef_", None)
    # With several classes, a support vector machine has a row for each pair of them.
    if weights is None or (classes > 2 and hasattr(estimator, "support_")):
        return None
    weights = np.atleast_2d(weights.toarray() if hasattr(weights, "toarray") else weights)
    return weights if len(weights) == (1 if classes == 2 else classes) else None


def _in_order(design: Design, weights: Floats) -> list[tuple[int, Term]]:
    """Each term with its place. Unnamed categories go last, by size: order could name them."""
    sizes = np.abs(weights).max(axis=0)

    def rank(entry: tuple[int, Term]) -> tuple[bool, float]:
        place, term = entry
        is_unnamed = term.withheld and term.kind == "category"
        return is_unnamed, -sizes[place] if is_unnamed or design.comparable else 0

    return sorted(((at, term) for at, term in enumerate(design.terms) if term), key=rank)


@caught_warnings()
def _link(classifier: Any, weights: Floats, intercepts: Floats) -> Link | None:
    """The formula that gives the classifier's own scores. It varies by solver, loss and version."""
    # These made-up rows have sums near 0, where the formulas differ most.
    wanted = np.random.default_rng(0).normal(size=(8, len(weights)))
    rows = np.linalg.lstsq(weights, (wanted - intercepts).T, rcond=1e-6)[0].T
    sums = rows @ weights.T + intercepts
    alone = np.exp(-np.logaddexp(0, -sums))
    method = "predict_proba"
    formulas: dict[Link, Any]
    if not hasattr(classifier, method):
        method, formulas = "decision_function", {"identity": sums}
    elif len(weights) == 1:
        formulas = {"logistic": np.hstack([1 - alone, alone])}
    else:
        formulas = {
            "softmax": np.exp(sums - np.logaddexp.reduce(sums, axis=1, keepdims=True)),
            "one_vs_rest": alone / alone.sum(axis=1, keepdims=True),
        }
    try:
        scores = np.ravel(getattr(classifier, method)(rows))
        agreeing = [
            link for link, own in formulas.items() if np.allclose(own.ravel(), scores, atol=1e-5)
        ]
    except Exception:
        # A class of the user's own may refuse rows that no table holds.
        return None
    return agreeing[0] if agreeing else None


def _penalty(classifier: Any) -> Penalty | None:
    parameter = _STRENGTH.get(type(classifier).__name__)
    if parameter is None:
        return None
    # From scikit-learn 1.10, a logistic regression has alpha in its place, unless C is given.
    if parameter == "C" and isinstance(getattr(classifier, "C", None) or classifier.Cs, str):
        parameter = "alpha"
    strength, ratio = _setting(classifier, parameter), _setting(classifier, "l1_ratio")
    kind = getattr(classifier, "penalty", "deprecated")
    if kind in (None, "none") or strength == (np.inf if parameter == "C" else 0):
        return Penalty(kind="none")
    # From scikit-learn 1.8, a logistic regression's l1_ratio alone says which it is.
    if kind == "deprecated":
        kind = "l2" if not ratio else "l1" if ratio == 1 else "elasticnet"
    return Penalty(
        kind=kind,
        parameter=parameter,
        strength=strength,
        l1_ratio=ratio if kind == "elasticnet" else None,
    )


def _setting(classifier: Any, name: str) -> float | None:
    """As the classifier chose it, or else as it was given. None if it differs between classes."""
    values = set(np.ravel(getattr(classifier, f"{name}_", getattr(classifier, name, np.nan))))
    value = values.pop()
    return None if values or value is None or np.isnan(value) else float(value)
