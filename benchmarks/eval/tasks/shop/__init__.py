"""The shop's tasks. Those of `held_out` were not used to develop the assistant."""

from benchmarks.eval.tasks.shop import everyday, held_out

TASKS = [visit.task() for visit in (*everyday.VISITS, *held_out.VISITS)]
