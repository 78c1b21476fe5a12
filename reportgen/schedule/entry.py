"""Fill in the template of an entry."""

from jinja2 import Environment, PackageLoader, StrictUndefined


def fill(template: str, **values: object) -> str:
    """The values must already be quoted for the entry's own syntax."""
    environment = Environment(
        loader=PackageLoader("reportgen.templates", "schedule"),
        undefined=StrictUndefined,
        trim_blocks=True,
        # GitHub's expressions are in double braces too.
        variable_start_string="<<",
        variable_end_string=">>",
    )
    return environment.get_template(template).render(values)
