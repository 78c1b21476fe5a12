"""Queries: SQLite and DuckDB always, and PostgreSQL and MySQL when a server is named."""

import os
import re
import socket
import sqlite3
import traceback
from contextlib import closing

import duckdb
import pytest
from sqlalchemy import NullPool, create_engine, make_url

from reportgen.errors import InputError


@pytest.fixture
def sqlite_url(tmp_path, scored):
    with closing(sqlite3.connect(tmp_path / "my scores.db")) as connection:
        scored.to_sql("scores", connection)
    return f"sqlite:///{tmp_path}/my scores.db"


@pytest.fixture
def postgres_url(scored):
    if not (url := os.environ.get("REPORTGEN_TEST_POSTGRES")):
        pytest.skip("REPORTGEN_TEST_POSTGRES does not name a PostgreSQL server")
    engine = create_engine(make_url(url).set(drivername="postgresql+psycopg"))
    schema = f"reportgen_{os.getpid()}"
    with engine.begin() as connection:
        connection.exec_driver_sql(f"create schema {schema}")
        scored.to_sql("scores", connection, schema=schema)
    in_schema = make_url(url).update_query_dict({"options": f"-csearch_path={schema}"})
    yield in_schema.render_as_string(hide_password=False)
    with engine.begin() as connection:
        connection.exec_driver_sql(f"drop schema {schema} cascade")
    engine.dispose()


@pytest.fixture
def psycopg2_url(postgres_url):
    url = make_url(postgres_url).set(drivername="postgresql+psycopg2")
    return url.render_as_string(hide_password=False)


@pytest.fixture
def duckdb_url(tmp_path, scored):
    with duckdb.connect(tmp_path / "scores.duckdb") as connection:
        connection.from_df(scored.reset_index()).create("scores")
    return f"duckdb:///{tmp_path}/scores.duckdb"


@pytest.fixture(params=["sqlite_url", "postgres_url", "psycopg2_url", "duckdb_url"])
def url(request):
    return request.getfixturevalue(request.param)


def test_a_query_gives_its_rows(url, read, assert_scored):
    sql = "select y, s from scores where 'a:b' like '%:b' order by \"index\";"
    dataset = read(url, sql=sql, scores="s")
    assert_scored(dataset)
    assert dataset.summary.sources[0].name in (
        "my scores.db",
        "postgresql database",
        "duckdb database",
    )


@pytest.mark.parametrize(
    "sql",
    [
        "delete from scores returning y, s",
        "commit; drop table scores",
        "drop table scores",
        "select * from scores; commit; delete from scores; commit",
        "select '--' as y; commit; begin read write; delete from scores; commit; select 1",
        "select 1 -- it's\n; commit; delete from scores; commit -- isn't it",
    ],
)
def test_a_query_cannot_write(sql, url, read, refusal):
    assert "failed" in refusal(url, sql=sql, scores="s")
    assert read(url, sql="select * from scores", scores="s").summary.rows_used == 40


def test_a_semicolon_in_a_string_or_a_comment_ends_nothing(url, read):
    sql = """select y, s, 'it''s; fine' as "a;b" /* ; */ from scores; -- all; of them"""
    assert read(url, sql=sql, scores="s").summary.rows_used == 40


def test_a_duckdb_query_writes_no_file(duckdb_url, refusal, tmp_path):
    assert "not a select" in refusal(duckdb_url, sql=f"copy scores to '{tmp_path}/out.csv'")
    assert "failed" in refusal(f"duckdb:///{tmp_path}/none.duckdb", sql="select 1")
    assert [file.name for file in tmp_path.iterdir()] == ["scores.duckdb"]


@pytest.mark.parametrize(
    ("database", "expression", "cause"),
    [
        ("postgres_url", "cast(who as integer)", "invalid input syntax for type integer"),
        ("psycopg2_url", "cast(who as date)", "invalid input syntax for type date"),
        ("postgres_url", "cast(reverse('eeL') as regclass)", "relation"),
        ("duckdb_url", "cast(who as integer)", "Could not convert string"),
        ("duckdb_url", "cast(70000 + 531 as tinyint)", "out of range"),
        ("duckdb_url", "strptime(who, '%Y')", "Could not parse string"),
        ("sqlite_url", "cast(x'4c6565ff' as text)", "Could not decode"),
    ],
)
def test_an_error_gives_its_cause_without_the_cell(database, expression, cause, request, read):
    sql = f"""select {expression} as y from (select 'O''Neil "A' || 'nn" L' || 'ee' as who) t"""
    with pytest.raises(InputError, match=cause) as caught:
        read(request.getfixturevalue(database), sql=sql)
    printed = "".join(traceback.format_exception(caught.value))
    assert not re.search(r"(?i)neil|\blee|70531", printed)


def test_grouped_counts_stand_for_their_rows(url, read):
    sql = "select y, round(cast(s as numeric), 1) as s, count(*) as n from scores group by 1, 2"
    assert read(url, sql=sql, scores="s", count="n").summary.rows_used == 40


def test_an_empty_result_says_so(url, refusal):
    assert "no rows" in refusal(url, sql="select * from scores where y > 5", scores="s")


def test_a_mistake_in_the_query_is_passed_on(url, refusal):
    assert "scorse" in refusal(url, sql="select * from scorse", scores="s")


def test_the_password_can_come_from_the_environment(postgres_url, read, monkeypatch):
    url = make_url(postgres_url)
    monkeypatch.setenv("REPORTGEN_DB_PASSWORD", url.password or "")
    bare = url._replace(password=None).render_as_string()
    assert read(bare, sql="select * from scores", scores="s").summary.rows_used == 40


def test_a_url_needs_a_query(sqlite_url, refusal):
    assert "--sql" in refusal(sqlite_url)


def test_a_missing_sqlite_file_is_not_created(refusal, tmp_path):
    assert "no SQLite database" in refusal(f"sqlite:///{tmp_path}/none.db", sql="select 1")
    assert not (tmp_path / "none.db").exists()


@pytest.mark.parametrize(
    "form",
    [
        "postgresql://me:{secret}@127.0.0.1:{port}/db",
        "postgresql://me@127.0.0.1:{port}/db?password={secret}",
        "postgresql://me:a@{secret}@127.0.0.1:{port}/db",
        "nosuchdb://me:{secret}@127.0.0.1:{port}/db",
    ],
)
def test_the_password_is_in_no_error(form, read):
    secret = "hunter2"
    # Bound but not listening, so the connection is refused at once.
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        with pytest.raises(InputError) as caught:
            read(form.format(secret=secret, port=reserved.getsockname()[1]), sql="select 1")
    assert secret not in "".join(traceback.format_exception(caught.value))


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://me:a@127.0.0.1:{port}/b@127.0.0.1/db",
        "postgresql://me:a@127.0.0.1:{port}?b@127.0.0.1/db",
        "postgresql://me@127.0.0.1:{port}/db?password=a@127.0.0.1:{port}",
    ],
)
def test_the_end_of_a_password_is_not_taken_for_the_host(url, refusal):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        message = refusal(url.format(port=reserved.getsockname()[1]), sql="select 1")
    assert "Percent-encode any @" in message


def test_postgres_types_keep_their_values(postgres_url, read):
    sql = """
        select n > 2 as y, n / 8.0 as s, (9007199254740991 + n)::numeric(20) as who,
            '2024-01-01 00:30+02'::timestamptz + n * interval '1 hour' as seen,
            ('00000000-0000-0000-0000-00000000004' || n % 2)::uuid as shop
        from generate_series(1, 4) n"""
    dataset = read(postgres_url, sql=sql, scores="s", group="who", time="seen", slices="shop")
    assert dataset.y_true.tolist() == [0, 0, 1, 1]
    assert dataset.given[0].test.scores.tolist() == [0.125, 0.25, 0.375, 0.5]
    assert dataset.summary.entities == 4
    assert dataset.summary.period.start == "2023-12-31T23:30:00"
    assert dataset.slices["shop"][0] == "00000000-0000-0000-0000-000000000041"


def test_an_infinite_decimal_is_located(postgres_url, refusal):
    sql = "select * from (values (0, 0.5), (1, 'Infinity'::numeric)) as t (y, s)"
    assert 'row 2, column "s": "Infinity" is infinite' in refusal(postgres_url, sql=sql, scores="s")


@pytest.mark.parametrize("statement", ["delete from", "truncate table", "drop table"])
def test_a_query_cannot_write_to_mysql(statement, scored, read, refusal):
    if not (url := os.environ.get("REPORTGEN_TEST_MYSQL")):
        pytest.skip("REPORTGEN_TEST_MYSQL does not name a MySQL database")
    engine, table = create_engine(url, poolclass=NullPool), f"reportgen_{os.getpid()}"
    scored.to_sql(table, engine)
    try:
        assert "READ ONLY" in refusal(url, sql=f"{statement} {table}", scores="s")
        assert read(url, sql=f"select * from {table}", scores="s").summary.rows_used == 40
    finally:
        with engine.begin() as connection:
            connection.exec_driver_sql(f"drop table if exists {table}")
