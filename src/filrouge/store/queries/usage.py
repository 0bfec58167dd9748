"""Tokens by day, app and user."""

from typing import Any

from filrouge.store.database import Database
from filrouge.store.filters import narrowed

USAGE_COUNTS = ("calls", "prompt_tokens", "completion_tokens", "total_tokens", "estimated_tokens")


async def usage_by_day(
    db: Database, app_name: str | None, user_id: str | None, since: str
) -> list[dict[str, Any]]:
    """What an app's total has beyond its users' was spent by erased users: `user_id` is None."""
    where, args = narrowed(app_name=app_name, user_id=user_id)
    sums = ", ".join(f"CAST(sum({count}) AS BIGINT) AS {count}" for count in USAGE_COUNTS)
    rows = await db.fetch(
        f"SELECT day, app_name, user_id, {sums} FROM filrouge_usage WHERE {where} AND day >= ?"
        " GROUP BY day, app_name, user_id",
        *args,
        since,
    )
    rows.sort(key=lambda row: (row["day"], row["app_name"], not row["user_id"], row["user_id"]))
    totals = {(row["day"], row["app_name"]): row for row in rows if not row["user_id"]}
    for row in rows:
        if row["user_id"] and (total := totals.get((row["day"], row["app_name"]))):
            total.update({count: total[count] - row[count] for count in USAGE_COUNTS})
    return [row | {"user_id": row["user_id"] or None} for row in rows if row["calls"]]
