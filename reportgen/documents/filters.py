"""The filters that templates have besides Jinja's own."""

from collections.abc import Callable

from reportgen.documents import embedding, escaping, runs, tables
from reportgen.wording import numbers, prose

_FUNCTIONS: tuple[Callable[..., object], ...] = (
    embedding.font_uri,
    embedding.svg_uri,
    escaping.code,
    escaping.typeset,
    numbers.beside,
    numbers.coefficient,
    numbers.count,
    numbers.counted,
    numbers.days,
    numbers.expected_and_seen,
    numbers.frequency,
    numbers.gate_figure,
    numbers.gate_interval,
    numbers.in_full,
    numbers.interval,
    numbers.moment,
    numbers.number,
    numbers.p_clause,
    numbers.percent,
    numbers.shift,
    numbers.shift_interval,
    numbers.signed,
    numbers.significant,
    numbers.value,
    prose.curled,
    prose.joint_before,
    prose.lower_first,
    prose.opening,
    prose.setting,
    prose.upper_first,
    runs.link,
    runs.outcome,
    tables.alike,
    tables.column,
    tables.complement,
    tables.is_of_worst,
    tables.labels,
    tables.picked,
    tables.present,
    tables.reasons,
)
FILTERS = {function.__name__: function for function in _FUNCTIONS}
