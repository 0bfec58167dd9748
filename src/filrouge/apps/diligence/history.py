"""What changed from one report to the next. What was not checked again has not improved."""

from filrouge.apps.diligence.facts import Fact, Findings, fact
from filrouge.apps.diligence.report import Changes, Snapshot, StatusChange
from filrouge.apps.diligence.scoring import Assessment, Check
from filrouge.apps.diligence.wording import FACTS, reworded
from filrouge.kit.texts import Language

# These change with every update of a source, and say nothing about the supplier.
_BOOKKEEPING = {"notices", "screened", "notes_read", "confidential", "no_trend", "no_match"}
# Where files add up, another file does not stand in for one that is gone.
_ADDED_UP = {"lists", "notes"}
_PUBLIC = {"register", "bodacc", "lists", ""}
# In a report stored before checks listed their needs.
_OLD_NEEDS = {
    "finances": "balance_sheet", "sanctions_hit": "lists", "officer_hit": "lists",
    "adverse_note": "notes", "item_missing": "checklist",
}  # fmt: skip
_NOTHING = Check(status="not_checked", points=0, facts=[], gaps=[])


def dropped_sources(before: Snapshot, check: str, findings: Findings) -> list[Fact]:
    """A gap for each file that raised a flag last time, and was not read this time."""
    explained = {gap.need for gap in findings.gaps}
    gaps = {}
    for flag in _open_flags(before, check):
        read = any(_stands_in(r.need, r.source, flag) for r in findings.readings)
        is_file = flag.need in (*findings.optional, *_ADDED_UP) and flag.source not in _PUBLIC
        if is_file and not read and not explained & {flag.need, ""}:
            gap = fact("dropped", flag.source, before.date, list=flag.source)
            gaps[flag.source] = gap.model_copy(update={"need": flag.need})
    return list(gaps.values())


def compare(before: Snapshot, after: Assessment, lang: Language) -> Changes:
    changes = Changes(
        since=before.date, previous_score=before.risk.score, previous_band=before.risk.band
    )
    worse = better = False
    for name in dict.fromkeys([*after.checks, *before.checks]):
        earlier, check = before.checks.get(name, _NOTHING), after.checks.get(name, _NOTHING)
        flags = _open_flags(before, name)
        known = flags + [each for each in earlier.facts if not each.points]
        added = _only_in(check.facts, known)
        gone = _only_in(known, check.facts)
        # After a gap, only what scores is news; during one, nothing can be said to have gone.
        was_blind = bool(_only_in(earlier.gaps, check.gaps))
        changes.added += [each for each in added if each.points or not was_blind]
        still = {each.code for each in check.facts if each.points}
        seen_again = [each for each in gone if _was_checked(each, earlier, check)]
        changes.removed += [reworded(each, lang) for each in seen_again]
        unchecked = [f for f in gone if f.points and f not in seen_again and f.code not in still]
        if unchecked:
            changes.unchecked[name] = [reworded(each, lang) for each in unchecked]
        changes.not_read += _lost(earlier, check, lang)
        lifted = [each for each in seen_again if each.points]
        gain = sum(each.points for each in added) - sum(each.points for each in lifted)
        is_new_kind = any(each.points and _kind(each) not in map(_kind, flags) for each in added)
        is_new_match = any("entry" in each.values and not _resembles(each, flags) for each in added)
        repeated = sum(f.points for f in gone if f not in seen_again and f.code in still)
        worse = worse or is_new_match or gain > repeated or (is_new_kind and not lifted)
        better = better or gain < 0
        improves = earlier.status == "flagged" and check.status == "clear"
        if earlier.status != check.status and not (improves and unchecked):
            changes.statuses[name] = StatusChange(before=earlier.status, after=check.status)
    blind = changes.unchecked or changes.not_read
    changes.direction = (
        "worse" if worse else "less_checked" if blind else "better" if better else "same"
    )
    return changes


def _open_flags(before: Snapshot, check: str) -> list[Fact]:
    """The last report's flags, with those that an outage had kept it from checking again."""
    earlier = before.checks.get(check, _NOTHING)
    carried = before.changes.unchecked.get(check, []) if before.changes else []
    # A file that was taken away is reported once.
    dropped = {gap.source for gap in earlier.gaps if gap.code == "dropped"}
    flags = [f for f in earlier.facts if f.points] + [f for f in carried if f.source not in dropped]
    if earlier.needs:
        return flags
    needs = (
        "" if f.source in _PUBLIC else _OLD_NEEDS.get(f.code) or _OLD_NEEDS.get(check, "")
        for f in flags
    )
    return [f.model_copy(update={"need": need}) for f, need in zip(flags, needs, strict=True)]


def _stands_in(need: str, source: str, earlier: Fact) -> bool:
    return source == earlier.source or (need == earlier.need and need not in _ADDED_UP)


def _was_checked(gone: Fact, earlier: Check, check: Check) -> bool:
    """Whether a fact is gone because its source no longer says it."""
    if "siret" in gone.values:  # only its own establishment can say
        return any(each.values.get("siret") == gone.values["siret"] for each in check.facts)
    if _only_in(check.gaps, earlier.gaps) or not check.needs:
        return False
    if gone.points and any(gap.is_transient or gap.need == gone.need for gap in check.gaps):
        return False
    readings = [reading for need in check.needs for reading in need.read]
    # An added researcher that lists no needs has read what it had to.
    return not gone.need or any(_stands_in(r.need, r.source, gone) for r in readings)


def _lost(earlier: Check, check: Check, lang: Language) -> list[str]:
    """What was read last time and not this time, in words."""
    if earlier is _NOTHING:
        return []
    lost = [gap.text for gap in _only_in(check.gaps, earlier.gaps)]
    # A source that is still down has not been seen to be unchanged.
    lost += [gap.text for gap in check.gaps if gap.is_transient]
    explained = {gap.need for gap in check.gaps}
    readings = [reading for need in check.needs for reading in need.read]
    for old in (reading for need in earlier.needs for reading in need.read):
        as_fact = Fact(need=old.need, source=old.source)
        read = any(_stands_in(r.need, r.source, as_fact) for r in readings)
        if old.source not in _PUBLIC and not read and not explained & {old.need, ""}:
            lost.append(FACTS(lang, "not_read_again", list=old.source))
    return list(dict.fromkeys(lost))


def _only_in(facts: list[Fact], others: list[Fact]) -> list[Fact]:
    known = set(map(_identity, others))
    told = (f for f in facts if f.code not in _BOOKKEEPING and not f.warns)
    return [each for each in told if _identity(each) not in known]


def _identity(each: Fact) -> tuple[object, ...]:
    """The same in both languages, and whatever day it was read."""
    if each.code not in FACTS.pairs:
        return (each.text,)
    if "entry" in each.values:  # a similarity drifts as its list grows, and so does a line
        return each.code, each.values["listed"]
    return each.code, each.url, *sorted(each.values.items())


def _kind(each: Fact) -> str:
    return each.code if each.code in FACTS.pairs else each.text


def _resembles(match: Fact, flags: list[Fact]) -> bool:
    return any(match.values["entry"] == flag.values.get("entry") for flag in flags)
