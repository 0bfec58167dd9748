"""The four fictional suppliers, in each language: does the model's summary pass review?"""

from functools import partial

from benchmarks.eval.harness import Task, Trial, expect
from filrouge.apps.diligence.agent import build_app
from filrouge.apps.diligence.demo import SUPPLIERS, sources
from filrouge.apps.diligence.report import Report

# The tasks judge what a model writes, not how fast its server is.
_SUMMARY_SECONDS = 240
_CASES = ("sound", "receivership", "sanctions", "outage")


async def dossier(trial: Trial, siren: str, lang: str) -> None:
    state = {"demo": True, "lang": lang}
    app = build_app(trial.model, sources=sources(), summary_seconds=_SUMMARY_SECONDS)
    async with trial.sitting(app, state=state) as conv:
        await trial.say(conv, siren, timeout_seconds=None)
        report = Report.model_validate((await conv.state())["report"])
    summary = report.summary
    failure = "model failed" if summary.model_error else "unapproved"
    trial.count_text("the summary", "" if summary.approved else failure)

    async with trial.sitting(build_app(sources=sources()), state=state) as conv:
        await conv.turn(siren)
        without = Report.model_validate((await conv.state())["report"])
    expect((report.risk, report.checks) == (without.risk, without.checks), "the same facts")
    expect(summary.lead == without.summary.text, "the template's summary to lead")
    expect(summary.approved, f"an approved draft: {summary.model_error or summary.critique}")


TASKS = [
    Task(f"{lang}-{case}", partial(dossier, siren=each.siren, lang=lang))
    for lang in ("en", "fr")
    for case, each in zip(_CASES, SUPPLIERS, strict=True)
]
