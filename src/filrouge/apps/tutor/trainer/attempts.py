"""How learners did on each question at their first attempt, which shows those that may be wrong."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from filrouge import Store
from filrouge.apps.tutor.schema import TUTOR

FEWEST_LEARNERS = 3
MISSED_PERCENT = 80

# The ids of the questions that nearly everyone misses. It takes the app's name.
SUSPECTS = (
    "SELECT question_id FROM tutor_seen WHERE app_name = ? AND first_missed IS NOT NULL "
    f"GROUP BY question_id HAVING COUNT(*) >= {FEWEST_LEARNERS} "
    f"AND 100 * SUM(first_missed) >= {MISSED_PERCENT} * COUNT(*)"
)


async def first_attempts(
    store: Store, app_name: str, ids: Sequence[str]
) -> dict[str, dict[str, Any]]:
    """By question: its `learners`, how many `missed` it, and what most of those had `given`."""
    rows = await TUTOR.fetch(
        store,
        "SELECT question_id, first_missed, first_given, COUNT(*) AS n FROM tutor_seen "
        "WHERE app_name = ? AND first_missed IS NOT NULL "
        f"AND question_id IN ({', '.join('?' * len(ids)) or 'NULL'}) "
        "GROUP BY question_id, first_missed, first_given ORDER BY first_given",
        *(app_name, *ids),
    )
    learners, missed = Counter[str](), Counter[str]()
    given = {key: Counter[str]() for key in ids}
    for row in rows:
        learners[row["question_id"]] += row["n"]
        missed[row["question_id"]] += row["n"] * row["first_missed"]
        if row["first_given"]:
            given[row["question_id"]][row["first_given"]] += row["n"]
    return {
        key: {
            "learners": learners[key],
            "missed": missed[key],
            "given": next((text for text, _ in given[key].most_common(1)), ""),
            "suspect": learners[key] >= FEWEST_LEARNERS
            and 100 * missed[key] >= MISSED_PERCENT * learners[key],
        }
        for key in ids
    }
