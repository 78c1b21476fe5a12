"""Which column plays which part, settled from the headers before any row is read."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Literal

from reportgen.dataset.dataset import SavedInputs
from reportgen.dataset.identifiers import looks_like_id, names_an_entity
from reportgen.dataset.rows.rules import RowRule
from reportgen.errors import InputError, listed
from reportgen.settings import limits
from reportgen.settings.model import DatasetSettings
from reportgen.sources.header import Header, folded

Design = Literal["weight", "count", "group", "time", "fold"]
MOST_ID_LIKE = 4
DESIGN: tuple[Design, ...] = ("weight", "count", "group", "time", "fold")


@dataclass(frozen=True)
class Roles:
    """Columns under the names that the header gives them."""

    header: tuple[str, ...]
    target: str
    design: dict[Design, str]
    scores: tuple[str, ...]
    prediction: str | None
    slices: tuple[str, ...]
    dropped: tuple[str, ...]
    rules: tuple[RowRule, ...]
    trains: bool
    saved: dict[str, tuple[str, ...] | None]
    """The columns of each saved model that knows its own."""
    class_scores: tuple[str, ...] = ()
    """Every column with the prefix. The labels decide which are probabilities."""
    features: tuple[str, ...] = ()
    default_features: bool = False
    """If so, row ids and empty columns are yet to be taken out."""
    unshared: tuple[str, ...] = ()
    """Would be features by default, but are not in the training table."""
    id: str | None = None
    id_like: tuple[str, ...] = ()
    """Columns that nobody named as ids, but whose names say that they are."""

    @property
    def assigned(self) -> tuple[str, ...]:
        """The columns with a role that keeps them from being features by default."""
        single = filter(None, (self.prediction, self.id))
        return (self.target, *self.design.values(), *self.scores, *single)

    @property
    def saved_columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for names in self.saved.values() for name in names or ()))

    @property
    def needed(self) -> tuple[str, ...]:
        ruled = (rule.column for rule in self.rules)
        others = (*self.class_scores, *self.slices, *self.features, *self.saved_columns, *ruled)
        return tuple(dict.fromkeys((*self.assigned, *others, *self.id_like)))

    def grouped_by(self, name: str) -> "Roles":
        features = tuple(each for each in self.features if each != name)
        return replace(self, design=self.design | {"group": name}, features=features)

    def optional(self, has_train: bool) -> dict[str, set[str]]:
        """The columns that the data and the training table can each do without."""
        fold = {self.design["fold"]} if has_train and "fold" in self.design else set()
        vital = {self.target, *self.design.values(), *self.features, *self.saved_columns}
        spare = set(self.id_like) - vital - {*self.slices, *(rule.column for rule in self.rules)}
        return {
            "data": fold | spare,
            "train": set(self.needed) - vital - {r.column for r in self.rules},
        }


def wanted_names(settings: DatasetSettings) -> list[str]:
    """The names by which the header row is recognised."""
    names = (settings.target, *settings.scores, settings.prediction, *settings.features)
    return [name for name in names if name is not None]


def assign_roles(
    settings: DatasetSettings,
    rules: Sequence[RowRule],
    saved: Sequence[SavedInputs],
    header: Header,
    train: Header | None,
) -> Roles:
    def spelt(names: Sequence[str], purpose: str = "") -> tuple[str, ...]:
        return tuple(dict.fromkeys(header.spelling(name, purpose) for name in names))

    # LightGBM remembers the spaces in its columns' names as underscores.
    spaced = {name.replace(" ", "_"): name for name in header.names}
    spaced |= {name: name for name in header.names}
    target = header.spelling(settings.target)
    design: dict[Design, str] = {}
    for role in DESIGN:
        if (name := getattr(settings, role)) is not None:
            design[role] = (train if train and role == "fold" else header).spelling(name)
    roles = Roles(
        header=tuple(header.names),
        target=target,
        design=design,
        scores=spelt(settings.scores),
        prediction=None if settings.prediction is None else header.spelling(settings.prediction),
        id=None if settings.id is None else header.spelling(settings.id),
        slices=spelt(settings.slices),
        dropped=spelt([name for name in settings.drop if not _only_in(train, header, name)]),
        rules=tuple(
            replace(rule, column=header.spelling(rule.column, " for a --keep rule"))
            for rule in rules
        ),
        trains=bool(set(settings.chosen_models) - {model.name for model in saved}),
        saved={
            model.name: model.features
            and tuple(
                header.spelling(spaced.get(name, name), f', which the model "{model.name}" needs')
                for name in model.features
            )
            for model in saved
        },
    )
    roles = replace(roles, class_scores=_prefixed(settings.class_scores, roles, header))
    roles = _with_features(roles, spelt(settings.features), train)
    if "count" not in design:
        roles = replace(roles, id_like=_id_like(header, roles))
    _check(roles, header.place)
    return roles


def _id_like(header: Header, roles: Roles) -> tuple[str, ...]:
    """The likeliest first. Nobody asked for them, so one that a join has doubled is passed over."""
    uses, taken = Counter(map(folded, header.names)), {*roles.assigned, *roles.class_scores}
    names = [name for name in header.names if name not in taken and uses[folded(name)] == 1]
    alike = sorted(filter(looks_like_id, names), key=lambda name: not names_an_entity(name))
    return tuple(alike[:MOST_ID_LIKE])


def _only_in(train: Header | None, header: Header, name: str) -> bool:
    return train is not None and header.find(name) is None and train.find(name) is not None


def _prefixed(prefix: str | None, roles: Roles, header: Header) -> tuple[str, ...]:
    if prefix is None:
        return ()
    taken = {*roles.assigned, *roles.slices, *roles.dropped}
    names = [name for name in roles.header if name not in taken]
    found = tuple(name for name in names if name.casefold().startswith(prefix.casefold()))
    if len(found) < 2:
        raise InputError(
            f'--class-scores needs one column per class, named "{prefix}" and the label, but '
            f"{header.place} has {len(found)} such. Its columns are {listed(roles.header)}."
        )
    return found


def _with_features(roles: Roles, named: tuple[str, ...], train: Header | None) -> Roles:
    if named:
        return replace(roles, features=tuple(name for name in named if name not in roles.dropped))
    if not roles.trains and None not in roles.saved.values():
        return replace(roles, features=roles.saved_columns)
    # The fold column goes by the training table's spelling.
    fold = folded(roles.design.get("fold", ""))
    unavailable = {*roles.assigned, *roles.dropped}
    free = [name for name in roles.header if name not in unavailable and folded(name) != fold]
    unshared = [name for name in free if train is not None and train.find(name) is None]
    return replace(
        roles,
        features=tuple(dict.fromkeys(name for name in free if name not in unshared)),
        default_features=True,
        unshared=tuple(unshared),
    )


def _check(roles: Roles, place: str) -> None:
    if roles.target in (*roles.features, *roles.saved_columns):
        raise InputError(
            f'"{roles.target}" is the target, so it cannot also be a feature: '
            "the model would be given the answer."
        )
    if roles.target in roles.assigned[1:]:
        raise InputError(
            f'"{roles.target}" is the target, so it cannot have another role too. '
            "--target names the true labels; --score and --prediction name the model's predictions."
        )
    if roles.id in (*roles.slices, *roles.features):
        raise InputError(
            f'"{roles.id}" is the --id column, so it can be neither a slice nor a feature.'
        )
    if roles.design.get("group") in roles.slices:
        raise InputError(
            f'--slice "{roles.design["group"]}" is the --group column, and a report must not '
            "name entities. Slice by a column that describes them instead."
        )
    sizes = roles.design.get("weight"), roles.design.get("count")
    read_as_values = (*sizes, *roles.scores, roles.prediction)
    if "group" in roles.design and roles.design["group"] in read_as_values:
        raise InputError(
            f'"{roles.design["group"]}" is the --group column, so it cannot also hold weights, '
            "counts or a model's predictions."
        )
    if len(roles.needed) > limits.COLUMNS:
        raise InputError(
            f"{place}: this audit would read {len(roles.needed):,} columns, and the limit is "
            f"{limits.COLUMNS:,}. Name the ones to learn from with --feature."
        )
