import asyncio
import csv
import json
import subprocess
import sys

import pytest
from click.testing import CliRunner

from filrouge import Store
from filrouge.cli import cli
from filrouge.testing import ScriptedModel, call
from tests.apps.tutor.learner import days_pass


@pytest.fixture
def tutor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("FILROUGE_DB", str(tmp_path / "tutor.db"))
    monkeypatch.setenv("MODEL", "none")
    monkeypatch.setenv("LC_ALL", "C.UTF-8")

    def run(*args, typed="", status=0):
        result = CliRunner().invoke(cli, ["tutor", *args], input=typed, catch_exceptions=False)
        assert result.exit_code == status, result.output
        return result.stderr if status else result.stdout

    return run


def themes_of(tutor, user):
    return json.loads(tutor("progress", "--user", user, "--json"))["themes"]


def test_it_greets_a_learner_who_comes_back(tutor):
    first = tutor("--user", "ada", typed="20\nno idea\nquit\n20\n")
    assert "Hello, ada." in first
    assert first.count("GOOGLE_API_KEY") == 1
    assert "Right." in first
    second = tutor("--user", "ada")
    assert "Welcome back, ada.\npython: level 3 of 5" in second
    assert "1 right, 1 wrong" in second
    assert "To review: mutability" in second
    assert "À revoir : mutabilité" in tutor("--user", "ada", "--lang", "fr")


def test_with_a_model_answers_are_graded_and_talk_goes_to_the_model(tutor, monkeypatch):
    verdict = call("record_answer", theme="python", notion="closures", correct=False)
    model = ScriptedModel("A pair.", "What is a closure?", verdict, "Not quite.")
    monkeypatch.setattr("filrouge.models.choose_model", lambda spec: model)
    typed = "what is a tuple?\nI think it's 20\nopen question\nA fence\n/next\n"
    output = tutor("--user", "ada", "--context-tokens", "4096", typed=typed)
    assert "tutor: A pair." in output
    assert "tutor: What is a closure?" in output
    assert "GOOGLE_API_KEY" not in output
    progress = themes_of(tutor, "ada")["python"]
    assert (progress["right"], progress["to_review"]) == (1, ["closures"])


def test_with_no_model_talk_is_not_graded_and_goodbye_leaves(tutor):
    output = tutor("--user", "ada", typed="what is a tuple?\nit's 20\nthanks, bye\n999\n")
    assert "A tuple is" in output
    progress = themes_of(tutor, "ada")["python"]
    assert (progress["right"], progress["wrong"]) == (1, 0)


def test_the_demo_and_the_progress_json(tutor):
    assert tutor("progress", "--user", "ada", "--json").split() == ["{", '"themes":', "{}", "}"]
    tutor("--demo", "1", "1", "1", "1", "0", "--user", "ada")
    [(theme, progress)] = themes_of(tutor, "ada").items()
    assert list(progress) == ["level", "right", "wrong", "to_review"]
    assert (theme, progress["right"], progress["wrong"]) == ("python", 4, 1)
    assert len(progress["to_review"]) == 1


def test_slash_commands(tutor):
    typed = (
        "/theme\n/theme sql\n/level 5\n/level 1\n/skip\n/answer 999\n/forget\nno idea\n/progress\n"
    )
    output = tutor("--user", "ada", typed=typed)
    assert "vocabulary" in output
    assert output.count("level 1 question") == 5
    assert "sql: level 1 of 5, 0 right, 2 wrong." in output


def test_a_language_that_was_asked_for_outlives_the_terminal(tutor):
    tutor("--user", "ada", typed="en français\n")
    assert "Qu'affiche ce code" in tutor("--user", "ada")
    assert "What does this" in tutor("--user", "ada", "--lang", "en")
    assert "What does this" in tutor("--user", "bo")


def test_a_dry_run_shows_the_account_and_stores_nothing(tutor, tmp_path):
    (tmp_path / "quiz.csv").write_text(
        "Question,A,B,Correct,Author\nExit?,red,green,B,me\nNo?,x,y,E,\n"
    )
    output = tutor("import", "quiz.csv", "--dry-run", "--lang", "fr")
    for told in (
        "'B' → choix 2",
        "non utilisées : 'Author'",
        "'E' n’est pas l’un des choix",
        "rien n’a",
    ):
        assert told in output
    result = json.loads(tutor("import", "quiz.csv", "--dry-run", "--json"))
    assert result["account"]["first_rows"]["rows"] == [["Exit?", "green", "red", ""]]
    assert not (tmp_path / "tutor.db").exists()


def test_options_before_the_subcommand_are_not_ignored(tutor):
    tutor("--db", "other.db", "--user", "ada", "--demo", "1")
    assert "1 right" in tutor("--db", "other.db", "--user", "ada", "progress")
    assert themes_of(tutor, "ada") == {}
    assert "--model" in tutor("--model", "x", "progress", status=2)


def test_import_twice(tutor, tmp_path):
    (tmp_path / "Safety.gift").write_text("Exit? {=left}\n\nBroken {\n\nSmoke? {F}\n")
    for _ in range(2):
        result = json.loads(tutor("import", "Safety.gift", "--json"))
        assert (result["account"]["format"], result["account"]["rows"]) == ("gift", 2)
        assert (result["imported"], [each["line"] for each in result["skipped"]]) == (2, [3])
    themes = json.loads(tutor("themes", "--json"))["themes"]
    assert {"theme": "safety", "questions": 2, "by_level": [0, 0, 2, 0, 0]} in themes
    assert "Line 3" in tutor("import", "Safety.gift", "--replace", status=1)


@pytest.mark.parametrize("name", ["moodle_examples.gift", "anki_export_literature.txt"])
def test_every_question_of_a_real_file_can_be_answered(tutor, samples, name):
    path = str(samples / "tutor" / name)
    for _ in range(2):
        count = json.loads(tutor("import", path, "--theme", "real", "--json"))["imported"]
    themes = json.loads(tutor("themes", "--json"))["themes"]
    assert count == {each["theme"]: each["questions"] for each in themes}["real"]
    tutor("--user", "ada", "--theme", "real", "--demo", *"1" * count)
    assert themes_of(tutor, "ada")["real"]["right"] == count


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["--demo", "1", "2"], 2, "--demo"),
        (["--demo"], 2, "--demo"),
        (["--theme", "cobol"], 1, "python, sql"),
        (["import", "absent.gift"], 2, "does not exist"),
        (["import", "empty.gift"], 1, "no question"),
        (["report", "--csv", "--json"], 2, "Only one"),
        (["report", "--html", "absent/report.html"], 1, "absent"),
    ],
)
def test_bad_input(tutor, tmp_path, args, status, message):
    (tmp_path / "empty.gift").touch()
    assert message in tutor(*args, status=status)


def test_progress_that_was_edited_into_nonsense_is_named(tutor, tmp_path):
    async def spoil():
        async with Store(str(tmp_path / "tutor.db")) as store:
            await store.create_session(app_name="tutor", user_id="ada", state={"user:progress": 3})

    asyncio.run(spoil())
    assert "'user:progress' of 'ada'" in tutor("report", status=1)


def test_the_report_in_each_form(tutor, tmp_path, monkeypatch):
    assert "Nobody" in tutor("report")
    notion = "=cmd()<script>\x1b[2J[red]"
    (tmp_path / "quiz.gift").write_text(f"$CATEGORY: {notion}\n\nOne? {{T}}\n\nTwo? {{T}}\n")
    tutor("import", "quiz.gift")
    assert "\x1b" not in tutor("--user", "@ada", "--theme", "quiz", "--demo", "0", "0")
    days_pass(monkeypatch, 3)
    tutor("--user", "bo", "--theme", "quiz", "--demo", "0", "1")
    tutor("--user", "bo", "--demo", "1")

    report = json.loads(tutor("report", "--theme", "quiz", "--json"))
    assert [(line["learner"], line["wrong"]) for line in report["levels"]] == [
        ("@ada", 2),
        ("bo", 1),
    ]
    assert report["most_missed"] == [
        {"theme": "quiz", "notion": notion, "misses": 3, "learners": 2}
    ]
    assert report["overdue"] == [{"learner": "@ada", "theme": "quiz", "due": 1, "days_late": 2}]
    assert "\\x1b[2J[red]" in tutor("report")

    tutor("report", "--csv", "report.csv", "--html", "report.html")
    rows = list(csv.DictReader((tmp_path / "report.csv").read_text("utf-8-sig").splitlines()))
    assert (len(rows), rows[0]["learner"], rows[3]["notion"][:5]) == (5, "'@ada", "'=cmd")
    page = (tmp_path / "report.html").read_text("utf-8")
    assert (page.count("<svg"), "<script" in page, "&lt;script" in page) == (3, False, True)


def test_two_real_terminals_lose_no_answer(tutor):
    command = [sys.executable, "-m", "filrouge", "tutor", "--user", "ada", "--demo"]
    terminals = [subprocess.Popen([*command, *"110" * 4], stdout=subprocess.DEVNULL) for _ in "ab"]
    assert [terminal.wait() for terminal in terminals] == [0, 0]
    progress = themes_of(tutor, "ada")
    assert (progress["python"]["right"], progress["python"]["wrong"]) == (16, 8)
