import json
import re
import shutil
import zipfile

import pytest
import sqlalchemy as sql
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from arbiter import AuditError, AuditLog
from arbiter.audit import tables
from arbiter.audit.bundle import verify_bundle, write_bundle
from arbiter.audit.chain import HASHED, link
from arbiter.audit.checkpoints import own_public_key
from arbiter.audit.queries import Filter
from arbiter.audit.verification import StoredLog, concluded
from tests.audit.history import execute, fill


def test_an_untouched_log_verifies_and_says_what_is_left_open(location):
    result = fill(location)[0].verify()
    assert (result.ok, result.entries, result.signed) == (True, 7, 7)
    assert "cut off" in result.not_proved[-1]


def cells(log):
    with log.database.reading() as connection:
        return [
            (
                table,
                {key.name: row._mapping[key] for key in table.primary_key},
                column,
                row._mapping[column],
            )
            for table in tables.metadata.sorted_tables
            if table is not tables.log_format
            for row in connection.execute(table.select())
            for column in table.c
        ]


def changed(data, column, value):
    if isinstance(column.type, sql.Integer):
        return data.draw(st.integers(-2, 12).filter(lambda other: other != value))
    if value is not None and column.nullable and data.draw(st.booleans()):
        return None
    at = data.draw(st.integers(0, len(value or "")))
    if isinstance(value, bytes):
        return value[:at] + b"!" + value[at:]
    value, other = value or "", data.draw(st.sampled_from('0a Z"é'))
    return value[:at] + other + value[at + (value[at : at + 1] != other) :]


def test_every_change_to_a_single_cell_is_detected(location):
    log, decisions = fill(location)
    log.add_reply([decisions[1].id], "It is open.")
    log.erase("case-2", by="tester")
    every_cell = cells(log)
    assert len(every_cell) > 140

    @settings(max_examples=3, suppress_health_check=list(HealthCheck))
    @given(st.data())
    def check(data):
        for table, key, column, value in every_cell:
            update = table.update().filter_by(**key).values({column: changed(data, column, value)})
            with log.database.engine.connect() as connection:
                try:
                    connection.execute(update)
                except sql.exc.IntegrityError:
                    continue  # The database itself refuses it.
                result = concluded(StoredLog(connection, []).check, [], ())
            assert not result.ok, (table.name, key, column.name)
            if table in (tables.entries, tables.contents) and column.name != "sequence":
                assert result.sequence <= key["sequence"]

    check()
    assert log.verify().ok


@pytest.mark.parametrize(
    ("statements", "entry", "words"),
    [
        (
            ["UPDATE contents SET body = replace(body, 'closed', 'open') WHERE sequence = 4"],
            4,
            "content",
        ),
        (["UPDATE entries SET outcome = 'agreed' WHERE sequence IN (4, 6)"], 4, "edited"),
        (["DELETE FROM entries WHERE sequence = 3"], 3, "removed"),
        (["DELETE FROM contents WHERE sequence = 3"], 3, "no erasure on record"),
        (["DELETE FROM media"], 2, "media"),
        (["DROP TABLE media"], None, "table media"),
        (["ALTER TABLE contents DROP COLUMN salt"], None, "table contents"),
        (["DELETE FROM contradictions WHERE sequence = 4"], None, "index"),
        (["DELETE FROM entries WHERE sequence = 7"], 7, "cut off"),
        (
            [
                f"UPDATE entries SET sequence = {new} WHERE sequence = {old}"
                for old, new in [(3, 0), (5, 3), (0, 5)]
            ],
            3,
            "not the entry that was written at this place",
        ),
        (
            [
                "INSERT INTO entries SELECT 8, 'forged', kind, time, policy, outcome, queue, "
                "target, facts, commitment, hash, erased_by FROM entries WHERE sequence = 2"
            ],
            8,
            "forged",
        ),
    ],
)
def test_the_first_damaged_entry_is_named(location, statements, entry, words):
    log, _ = fill(location)
    for statement in statements:
        execute(log, statement)
    result = log.verify()
    assert (result.ok, result.sequence, result.proved) == (False, entry, ())
    assert words in result.problem


def test_bytes_that_are_no_text_are_damage_too(tmp_path):
    log, _ = fill(tmp_path / "log.db")
    execute(log, "UPDATE contents SET body = CAST(x'ff' AS TEXT) WHERE sequence = 5")
    assert log.verify().sequence == 5


def rechain(log):
    previous = log.id
    for row in execute(log, f"SELECT {', '.join(HASHED)} FROM entries ORDER BY sequence"):
        previous = link(previous, tuple(row))
        execute(
            log, "UPDATE entries SET hash = :hash WHERE sequence = :at", hash=previous, at=row[0]
        )
    execute(log, "UPDATE head SET hash = :hash, sequence = :at", hash=previous, at=row[0])


@pytest.mark.parametrize(
    ("statements", "words"),
    [
        (["UPDATE entries SET queue = 'open' WHERE sequence = 4"], "rewritten"),
        (
            [f"DELETE FROM {table} WHERE sequence = 7" for table in ("entries", "contents")],
            "cut off",
        ),
    ],
)
def test_a_careful_forgery_is_found_only_against_a_checkpoint(
    location, tmp_path, statements, words
):
    log, _ = fill(location)
    log.close()
    kept = shutil.move(log.checkpoint_file, tmp_path / "elsewhere")
    for statement in statements:
        execute(log, statement)
    rechain(log)
    unsigned = log.verify()
    assert (unsigned.ok, unsigned.signed) == (True, 0)
    assert "could have rewritten" in unsigned.not_proved[0]
    assert words in log.verify([kept]).problem


def test_a_checkpoint_counts_only_if_genuine_and_from_a_trusted_key(tmp_path, monkeypatch):
    log, _ = fill(tmp_path / "log.db")
    assert log.verify(public_keys=[key := own_public_key()]).signed == 7
    assert not log.verify(public_keys=["ab" * 32]).ok
    monkeypatch.setenv("ARBITER_SIGNING_KEY", str(tmp_path / "an auditor has none"))
    assert (log.verify().signed, log.verify(public_keys=[key]).signed) == (0, 7)
    log.checkpoint_file.write_text(
        log.checkpoint_file.read_text().replace('"sequence": 7', '"sequence": 6')
    )
    assert "signature" in log.verify().problem


def test_a_torn_checkpoint_is_named_and_the_others_still_count(tmp_path):
    log, _ = fill(tmp_path / "log.db")
    with log.checkpoint_file.open("a") as file:
        file.write('{"log_id": "ab')
    result = log.verify()
    assert (result.ok, result.signed) == (True, 7)
    assert "line 2" in result.not_proved[0]


def test_a_log_that_was_replaced_whole_is_found(tmp_path):
    fill(path := tmp_path / "log.db")[0].close()
    path.unlink()
    assert "another log" in AuditLog(path).verify().problem


def rezipped(path, name, edit):
    with (
        zipfile.ZipFile(path) as old,
        zipfile.ZipFile(target := path.with_name("edited.zip"), "w") as new,
    ):
        for each in old.namelist():
            new.writestr(each, edit(old.read(each)) if each.startswith(name) else old.read(each))
    return target


def test_a_bundle_verifies_alone_and_shows_only_what_was_chosen(location, tmp_path):
    log, decisions = fill(location)
    with (path := tmp_path / "evidence.zip").open("wb") as file:
        assert write_bundle(log, Filter(subject="case-0"), file) == 1
    execute(log, "DELETE FROM entries")
    assert verify_bundle(path, [own_public_key()]).signed == 7
    lines = zipfile.ZipFile(path).read("entries.jsonl")
    shown = [json.loads(e["body"]) for e in map(json.loads, lines.splitlines()) if "body" in e]
    assert (shown[0]["decision"]["id"], shown[1]["note"]) == (decisions[0].id, "Plain to see.")
    assert b"case-2" not in lines
    for name, edit in [
        ("entries", lambda data: data.replace(b"It is closed", b"It is open")),
        ("entries", lambda data: b"".join(data.splitlines(True)[:-1])),
        ("entries", lambda data: data.replace(b'"sequence": 4,', b'"body": "{}", "sequence": 4,')),
        ("entries", lambda data: re.sub(rb'("kind": "review".*), "erased_by".*', rb"\1}", data)),
        ("media/", lambda data: data + b"!"),
        ("checkpoints", lambda _: b""),
    ]:
        assert not verify_bundle(rezipped(path, name, edit)).ok
    with pytest.raises(AuditError, match="not an evidence bundle"):
        verify_bundle(log.checkpoint_file)
