"""Saving a query's whole result, or a dataset as it was read."""

from typing import Any, Literal

from filrouge.apps.data import datasets
from filrouge.apps.data.datasets import Dataset
from filrouge.apps.data.sandbox import Output, save_sql
from filrouge.apps.data.storage import ConversationRows

Format = Literal["csv", "xlsx", "parquet"]


async def save(
    stored: ConversationRows,
    state: dict[str, Any],
    output: Output,
    lang: str,
    *,
    sql: str = "",
    dataset: str = "",
) -> tuple[int, list[str]]:
    """Write the result of `sql`, else the dataset. Return its number of rows, and notices."""
    saved = state.get(datasets.DATASETS.name, {})
    known = {name: Dataset(**fields) for name, fields in saved.items()}
    sql = sql or datasets.whole_table(known, datasets.find(known, dataset, lang), lang)
    tables, _, notices = await datasets.tables_for(sql, stored, known, lang)
    return await save_sql(sql, tables, output, user=stored.user), notices
