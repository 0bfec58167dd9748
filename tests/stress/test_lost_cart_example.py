import runpy


def test_plain_adk_loses_a_cart_item_and_filrouge_keeps_both(pytestconfig, capsys):
    runpy.run_path(str(pytestconfig.rootpath / "examples/lost_cart_item.py"), run_name="__main__")
    plain, fixed = capsys.readouterr().out.splitlines()
    answers = "I added the headset. I added the cable."
    assert plain in [f"Plain ADK: {answers} The cart holds: {one}." for one in ("cable", "headset")]
    assert fixed == f"filrouge: {answers} The cart holds: cable, headset."
