import json
from pathlib import Path

import pytest
from click.testing import CliRunner

import filrouge.apps
from filrouge.cli import cli
from tests.models.fixtures import blank_settings

__all__ = ["blank_settings"]


def check(*arguments):
    return CliRunner().invoke(cli, ["check", *map(str, arguments)])


@pytest.mark.parametrize("name", ["tutor", "shop", "diligence", "data"])
def test_the_applications_pass(name):
    result = check(Path(filrouge.apps.__file__).parent / name)
    assert result.exit_code == 0, result.output
    assert "No problems found." in result.stdout
    assert "Not seen:" in result.stdout


def test_a_problem_exits_1(tmp_path):
    (tmp_path / "agent.py").write_text(
        "from google.adk import Agent\nroot_agent = Agent(name='a', instruction='{topic}')"
    )
    result = check(tmp_path, "--json")
    assert result.exit_code == 1
    assert json.loads(result.stdout)["problems"] == [
        {"code": "never-written", "where": "a", "message": "Nothing writes {topic}."}
    ]
    assert "1 problem found." in check(tmp_path).stdout
    assert check(tmp_path, "--state", "topic").exit_code == 0


@pytest.mark.parametrize(
    ("fields", "codes"),
    [
        ("instruction='Cart: {cart?}'", ["changing-system-prompt"]),
        ("instruction=computed", ["changing-system-prompt"]),
        ("static_instruction='Sell.', global_instruction='{cart?}'", ["changing-system-prompt"]),
        ("static_instruction='Cart: {cart}'", ["static-placeholder"]),
        ("static_instruction='Write {name}.', instruction='Cart: {cart?}'", []),
        ("static_instruction='Sell.', instruction=computed", []),
        ("instruction='Answer as {\"total\": 1}.'", []),
    ],
)
def test_state_in_the_system_prompt_gets_advice_and_passes(tmp_path, fields, codes):
    (tmp_path / "agent.py").write_text(
        "from google.adk import Agent\n"
        "def computed(context):\n    return str(context.state.get('cart'))\n"
        f"root_agent = Agent(name='a', output_key='cart', {fields})"
    )
    result = check(tmp_path, "--json")
    assert result.exit_code == 0
    assert [advice["code"] for advice in json.loads(result.stdout)["advice"]] == codes
    assert ("Advice:" in check(tmp_path).stdout) == bool(codes)


@pytest.mark.parametrize("name", ["shop", "diligence", "data"])
def test_the_applications_need_no_advice(name):
    assert "Advice:" not in check(Path(filrouge.apps.__file__).parent / name).stdout
