"""A query's rows, fetched read-only and without giving the password away."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

import pandas as pd

from reportgen.errors import InputError, missing_extra
from reportgen.sources.locations import public_name, sqlite_file

if TYPE_CHECKING:
    from sqlalchemy import URL

PASSWORD_VARIABLE = "REPORTGEN_DB_PASSWORD"
CONNECT_SECONDS = 5
BATCH_ROWS = 100_000
READ_ONLY = {
    "sqlite": "PRAGMA query_only = ON",
    "postgresql": "SET TRANSACTION READ ONLY",
    # DROP and TRUNCATE would end a read-only transaction, and then run.
    "mysql": "SET SESSION TRANSACTION READ ONLY",
    "mariadb": "SET SESSION TRANSACTION READ ONLY",
    "oracle": "SET TRANSACTION READ ONLY",
}
REFUSE_ALL_WRITES = ("sqlite", "postgresql", "mysql", "mariadb")
READS = re.compile(r"(?i)[\s(]*(select|with|from|values|table|(un)?pivot|call|exec(ute)?)\b")
AT_IN_PASSWORD = re.compile(r"://[^:/]*:[^@]*@.*@|[?&]password=[^&]*@")
"""SQLAlchemy would take what follows that @ for the host, look it up and name it in an error."""
NOT_CODE = re.compile(
    r"""--[^\r\n]*|/\*.*?\*/|\bE'(?:\\.|''|[^'\\])*'|'[^']*'|"[^"]*"|`[^`]*`"""
    r"|(?<![\w$])(\$\w*\$).*?\1",
    re.DOTALL | re.IGNORECASE,
)
"""Comments, strings and quoted names, in which a semicolon ends nothing."""
QUOTED = re.compile(r"""(?<!\w)(['"])(.*?)(?:\1(?!\w)|$)""")


def query(location: str, sql: str | None, root: Path) -> tuple[str, pd.DataFrame]:
    """The database's name for the report, and the rows."""
    if location.lower().startswith(("http://", "https://", "s3://", "gs://", "ftp://")):
        raise InputError("Tables are not downloaded. Save the file, and give its path.")
    if not sql:
        raise InputError('A database URL needs a query: add --sql "select ... from ...".')
    try:
        from sqlalchemy.exc import NoSuchModuleError, SQLAlchemyError
    except ImportError:
        raise missing_extra("sql", "Reading from a database") from None

    url = _url(location)
    file = sqlite_file(location)
    backend = url.get_backend_name()
    name = public_name(file, root) if file else f"{backend} database"
    place = name if file else f"the {name}"
    # Errors are raised without their cause, whose text may hold the password.
    try:
        _check_statement(sql, backend)
        return name, _fetch(url, sql)
    except (ImportError, NoSuchModuleError):
        raise InputError(
            f'No driver for "{url.drivername}" is installed. Install one that SQLAlchemy '
            "supports, and name it in the URL, as in mysql+pymysql://."
        ) from None
    except (SQLAlchemyError, ValueError, TypeError) as error:
        cause = _without_secrets(str(getattr(error, "orig", None) or error), url, sql)
        if "password" in cause and url.password is None:
            cause = f"{cause.rstrip('.')}. Put the password in {PASSWORD_VARIABLE}."
        raise InputError(f"The query on {place} failed: {cause}") from None


def _url(location: str) -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    malformed = InputError(
        "The database URL is not of the form dialect://user@host/database. "
        f"Percent-encode any @ in a password, or put the password in {PASSWORD_VARIABLE}."
    )
    try:
        url = make_url(location)
    except (ArgumentError, ValueError):
        raise malformed from None
    if AT_IN_PASSWORD.search(location):
        raise malformed
    if file := sqlite_file(location):
        if not file.is_file():
            raise InputError(f"There is no SQLite database at {file}.")
        return url.set(database=file.resolve().as_uri(), query={"mode": "ro", "uri": "true"})
    if url.drivername in ("postgres", "postgresql"):
        url = url.set(drivername="postgresql+psycopg")
    if url.password is None and url.username and os.environ.get(PASSWORD_VARIABLE):
        url = url.set(password=os.environ[PASSWORD_VARIABLE])
    takes_timeout = url.get_backend_name() in ("postgresql", "mysql", "mariadb")
    if takes_timeout and "connect_timeout" not in url.query:
        url = url.update_query_dict({"connect_timeout": str(CONNECT_SECONDS)})
    return url


def _check_statement(sql: str, backend: str) -> None:
    """Refuse what no transaction holds back: a later COMMIT, Oracle's DROP, DuckDB's COPY."""
    code = NOT_CODE.sub(" ", sql)
    if ";" in code.rstrip("; \t\r\n"):
        raise ValueError("it holds several statements. Give one, which only reads.")
    if backend not in REFUSE_ALL_WRITES and not READS.match(code):
        raise ValueError("it is not a select. Give a query that only reads.")


def _fetch(url: "URL", sql: str) -> pd.DataFrame:
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import SQLAlchemyError

    # DuckDB refuses to open a database in memory read-only.
    on_disk = not (url.database or ":memory:").startswith(":memory:")
    arguments = {"read_only": True} if url.get_backend_name() == "duckdb" and on_disk else {}
    # The transaction is never committed, which protects databases with no read-only mode.
    with create_engine(url, poolclass=NullPool, connect_args=arguments).connect() as connection:
        if statement := READ_ONLY.get(url.get_backend_name()):
            connection.exec_driver_sql(statement)
        options = {"no_parameters": True, "stream_results": True}
        try:
            result = connection.exec_driver_sql(sql, execution_options=options)
            names = list(result.keys())
            # As objects, integers beside a NULL stay whole, and large ids stay distinct.
            batches = [
                pd.DataFrame(list(map(tuple, rows)), columns=names, dtype=object)
                for rows in result.partitions(BATCH_ROWS)
            ]
        except (SQLAlchemyError, ValueError) as error:
            raise ValueError(_without_cells(error, sql)) from None
    return pd.concat(batches, ignore_index=True) if batches else pd.DataFrame(columns=names)


def _without_cells(error: Exception, sql: str) -> str:
    """The driver's message, up to where it may quote a cell. Names from the query stay."""
    from sqlalchemy.exc import DataError

    original = getattr(error, "orig", None) or error
    # MySQL's drivers give a number before the message.
    texts = [text for text in original.args if isinstance(text, str)]
    message = (texts[-1] if texts else str(original)).strip().partition("\n")[0]
    is_about_cell = isinstance(error, DataError)
    if is_about_cell:
        message = re.sub(r"(?<![\w-])-?\d[\w.:+-]*", "***", message)
    for quoted in QUOTED.finditer(message):
        name = re.escape(quoted[2].rpartition(".")[2])
        if is_about_cell or not (name and re.search(rf"(?<!\w){name}(?!\w)", sql, re.IGNORECASE)):
            return f"{message[: quoted.start()]}***"
    return message


def _without_secrets(message: str, url: "URL", sql: str) -> str:
    """Passwords, and the query's quoted values, which may name people."""
    secrets = [
        url.password,
        *url.normalized_query.get("password", ()),
        os.environ.get(PASSWORD_VARIABLE),
        os.environ.get("PGPASSWORD"),
    ]
    for secret in filter(None, secrets):
        message = message.replace(secret, "***").replace(quote(secret, safe=""), "***")
    for value in filter(None, re.findall(r"'([^']*)'", sql)):
        message = re.sub(rf"""(?<=['"]){re.escape(value)}(?=['"])""", "***", message)
    return message.strip().partition("\n")[0]
