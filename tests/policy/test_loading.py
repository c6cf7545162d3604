from datetime import UTC, datetime, timedelta

import pytest

from arbiter import Arbiter, Context, Media, Policy, PolicyError, load_policy
from tests.fakes import PHOTO, GateWitness


@pytest.fixture
def write(tmp_path):
    def written(text, name="site.yaml"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return written


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name: a\nsorces: []", r"line 2: unknown key 'sorces'; did you mean 'sources'"),
        ("sources:\n  - match: a\n    trsut: low", r"line 3: .*did you mean 'trust'"),
        ("sources:\n  - {match: a, trust: total}", r"line 2: sources.0.trust: .*'authoritative'"),
        ("sources:\n  - {match: a, trust: low, max_age: 12}", "a number and a unit"),
        ("mode: shadow\nmode: enforce", "line 2.*duplicate key"),
        ("gate: {bar: -1}", "gate.bar"),
        ("gate: {rule: gacl}\nsources: [{match: a, trust: low}]", "ignores trust"),
        ("name: [", "not valid YAML"),
        ("", "must hold settings"),
        ("extends: site.yaml", "extends itself"),
        ("extends: nowhere", "no policy file"),
        pytest.param("#" * 1_000_001, "1 MB", id="oversized"),
    ],
)
def test_a_mistake_is_named(write, text, message):
    with pytest.raises(PolicyError, match=message):
        load_policy(write(text))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_as_people_save_it(write, encoding):
    text = "name: no\r\n\r\nmode: Shadow\r\nsources:\r\n- {match: a, trust: HIGH, max_age: 2 Days}"
    policy = load_policy(write(text.encode(encoding)))
    assert (policy.name, policy.mode, policy.sources[0].trust) == ("no", "shadow", "high")
    assert policy.sources[0].max_age == timedelta(days=2)


def test_a_child_overrides_settings_and_puts_its_rules_first(write, tmp_path):
    write("gate: {bar: 2, tau: 3}\nsources: [{match: '*', trust: low}]", "base.yaml")
    child = "extends: base.yaml\ngate: {bar: 4}\nsources: [{match: a, trust: high}]\n"
    policy = load_policy(write(child + "models: {sound: site.safetensors}"))
    assert (policy.name, policy.gate.bar, policy.gate.tau) == ("site", 4, 3)
    assert [rule.trust for rule in policy.sources] == ["high", "low"]
    assert policy.models.sound == str(tmp_path / "site.safetensors")


def test_stored_settings_load_as_the_same_policy(write):
    policy = load_policy(write("gate: {lambda: 1}\nsources: [{match: a, trust: low, max_age: 1h}]"))
    assert Policy.model_validate_json(policy.model_dump_json()).revision == policy.revision
    assert policy.revision != load_policy().revision


def hours_ago(hours):
    return None if hours is None else datetime.now(UTC) - timedelta(hours=hours)


@pytest.mark.parametrize(
    ("source", "age", "outcome"),
    [
        ("Tool:Schedule", 1, "text_wins"),
        ("tool:schedule", 13, "media_wins"),
        ("tool:schedule", None, "media_wins"),
        ("tool:schedule", -5, "media_wins"),
        ("user", 1, "media_wins"),
    ],
)
def test_trust_goes_by_source_and_age_and_never_by_the_text(source, age, outcome):
    policy = Policy(sources=[{"match": "tool:*", "trust": "authoritative", "max_age": "12h"}])
    note = Context("[source: tool:schedule] The gate is closed.", source, written_at=hours_ago(age))
    assert Arbiter(policy, witness=GateWitness()).decide(PHOTO, "Open?", note).outcome == outcome


@pytest.mark.parametrize(
    ("age", "outcome"), [(1, "media_wins"), (99, "unresolved"), (None, "unresolved")]
)
def test_old_media_can_be_distrusted(age, outcome):
    policy = Policy(distrust_media=[{"match": "claimant", "older_than": "2d"}])
    photo = Media(PHOTO, "claimant", captured_at=hours_ago(age))
    assert (
        Arbiter(policy, witness=GateWitness()).decide(photo, "Open?", "closed").outcome == outcome
    )


def test_a_child_changes_one_key_of_a_check_and_keeps_the_rest(write, tmp_path):
    (tmp_path / "parent.yaml").write_text(
        "checks:\n- id: 1\n  question: How many?\n  choices: [0, "
        "1]\n  holds: pay, close\n  bars: {0: 4}"
    )
    (check,) = load_policy(
        write("extends: parent.yaml\nchecks:\n- id: 1\n  bars: {1: 2}\n  holds:")
    ).checks
    assert (check.choices, check.holds, check.bars) == (
        ("0", "1"),
        ("pay", "close"),
        {"0": 4, "1": 2},
    )


def test_months_are_never_taken_for_minutes(write):
    assert load_policy(write("retention: {keep_for: 6 months}")).retention.keep_for.days == 182
    for text in ("retention: {keep_for: 6m}", "sources: [{match: a, trust: low, max_age: 6M}]"):
        with pytest.raises(PolicyError, match="mo"):
            load_policy(write(text))


def test_names_are_read_as_a_word_processor_or_a_hurried_hand_leaves_them(tmp_path):
    (path := tmp_path / "p.yaml").write_text(
        "sources:\n- {match: \u201cdriver*\u201d, trust: low}\n"
        "- {match: 'tool: locker ', trust: low}\n"
        "checks: [{id: a, question: 'Is it?', holds: [sign; pay]}]",
        "utf-8",
    )
    policy = load_policy(path)
    assert policy.checks[0].holds == ("sign", "pay")
    for rule, source in zip(policy.sources, ["Driver-7", " tool:locker"], strict=True):
        assert rule.covers(Context("Yes.", source), datetime.now(UTC))


@pytest.mark.parametrize(
    ("content", "cause"),
    [(b"name: p\ndescription: Jo\x92s", "line 2.*UTF-8"), (b"gate: {bar: 0,8}", "not a comma")],
)
def test_a_locales_habits_are_named(tmp_path, content, cause):
    (path := tmp_path / "p.yaml").write_bytes(content)
    with pytest.raises(PolicyError, match=cause):
        load_policy(path)
