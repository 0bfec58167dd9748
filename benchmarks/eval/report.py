"""What `make eval` prints."""

from collections import Counter

from benchmarks.eval.harness import Result


def line(result: Result) -> str:
    tokens = result.prompt_tokens + result.completion_tokens
    figures = (
        f"{result.task:<28} {result.calls:>3} calls {tokens:>7,} tokens {result.seconds:>6.1f} s"
    )
    return f"FAIL {figures}  {result.failure}" if result.failure else f"pass {figures}"


def pass_rate(results: list[Result]) -> float:
    return sum(not result.failure for result in results) / len(results)


def summary(name: str, results: list[Result]) -> list[str]:
    passed = sum(not result.failure for result in results)
    prompt, completion, cached, estimated = (
        sum(getattr(result, f"{kind}_tokens") for result in results)
        for kind in ("prompt", "completion", "cached", "estimated")
    )
    lines = [
        f"{name}: {passed} of {len(results)} passed ({pass_rate(results):.0%})",
        f"  Tokens: {prompt:,} read, {completion:,} written"
        + (f", of which {estimated:,} are estimated" if estimated else ""),
        f"  Cached: {cached / prompt:.0%} of those read"
        if cached
        else "  Cached: the server reported no cached tokens",
    ]
    for purpose in sorted({purpose for result in results for purpose in result.texts}):
        counts = sum((result.texts.get(purpose, Counter()) for result in results), Counter())
        dropped = ", ".join(f"{n} {fault}" for fault, n in counts.most_common() if fault != "used")
        used = f"  The model's text for {purpose}: {counts['used']} of {counts.total()} used"
        lines.append(f"{used}; dropped: {dropped}" if dropped else used)
    return lines
