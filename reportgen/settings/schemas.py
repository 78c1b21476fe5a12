"""JSON Schemas of the results and the audit file. Run as a module, it writes them to DIR."""

import ast
import inspect
import json
import sys
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from pydantic import BaseModel
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from reportgen.results.audit import Results
from reportgen.settings.model import Settings


class _Schema(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        for name, text in _field_docstrings(schema["cls"]):
            if name in described["properties"]:
                described["properties"][name].setdefault("description", text)
        return described


def _field_docstrings(model: type) -> Iterator[tuple[str, str]]:
    """Pydantic's `use_attribute_docstrings` would parse the source in every run, not just here."""
    for owner in model.__mro__[: model.__mro__.index(BaseModel)]:
        [definition] = ast.parse(inspect.getsource(owner)).body
        for pair in pairwise(ast.iter_child_nodes(definition)):
            match pair:
                case ast.AnnAssign(target=ast.Name(name)), ast.Expr(ast.Constant(str(text))):
                    yield name, " ".join(text.split())


class _AuditSchema(_Schema):
    """For TOML as people write it: there is no null, and some keys have a short form."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        described = super().default_schema(schema)
        return {key: value for key, value in described.items() if value is not None}

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        """The validator is asked what it takes, so that no second list can fall out of step."""
        full = super().function_before_schema(schema)
        convert: Any = schema["function"]["function"]
        match convert("a,b"):
            case ("a", "b"):
                return {"anyOf": [full, {"type": "string"}]}
            case tuple():
                return {"anyOf": [full, full["items"]]}
            case dict():
                return {"anyOf": [full, {"type": "string"}]}
        try:
            takes_numbers = convert(1) == "1"
        except ValueError:
            takes_numbers = False
        return {"type": ["string", "number", "boolean"]} if takes_numbers else full


def schemas() -> dict[str, str]:
    """The text of each schema, by file name."""
    generated = {
        "results": Results.model_json_schema(schema_generator=_Schema),
        "audit": Settings.model_json_schema(schema_generator=_AuditSchema),
    }
    return {
        f"{name}.schema.json": json.dumps(
            {"$schema": _Schema.schema_dialect, **schema, "title": f"reportgen {name} file"},
            indent=2,
            ensure_ascii=False,
        )
        + "\n"
        for name, schema in generated.items()
    }


def write_schemas(folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in schemas().items():
        (folder / name).write_bytes(text.encode())


if __name__ == "__main__":
    if len(sys.argv) != 2 or sys.argv[1].startswith("-"):
        sys.exit("Usage: python -m reportgen.settings.schemas DIR")
    write_schemas(Path(sys.argv[1]))
