"""A scripted model with a context, which counts tokens its own way and refuses as servers do."""

import os

from google.adk.agents import LlmAgent
from google.genai import types
from pydantic import PrivateAttr

from filrouge.context.limits import ContextSize
from filrouge.testing import ScriptedModel

STATED = "This model's maximum context length is {} tokens."
UNSTATED = "context length exceeded"


def tokens(request):
    tools = [tool.model_dump_json(exclude_none=True) for tool in request.config.tools or ()]
    parts = [p.model_dump_json(exclude_none=True) for c in request.contents for p in c.parts]
    return len("".join([request.config.system_instruction or "", *tools, *parts])) // 4


class BoundedModel(ScriptedModel):
    _context: int = PrivateAttr()
    _refusal: str = PrivateAttr()
    _told: ContextSize | None = PrivateAttr()
    _refused: list[int] = PrivateAttr(default_factory=list)

    def __init__(self, context, *replies, refusal=UNSTATED, told=None, respond="ok", **options):
        super().__init__(*replies, respond=respond, **options)
        self._context, self._refusal, self._told = context, refusal, told

    @property
    def refused(self):
        return self._refused

    async def context_size(self):
        return self._told

    async def generate_content_async(self, llm_request, stream=False):
        if (size := tokens(llm_request)) > self._context:
            self._refused.append(size)
            raise ValueError(self._refusal.format(self._context))
        assert_calls_are_answered(llm_request.contents)
        async for response in super().generate_content_async(llm_request, stream):
            yield response


def assert_calls_are_answered(contents):
    for content, following in zip([None, *contents], [*contents, None], strict=True):
        calls = [
            p.function_call.name for p in (content.parts if content else ()) if p.function_call
        ]
        parts = following.parts if following else ()
        assert calls == [p.function_response.name for p in parts if p.function_response]


def on(model, **options):
    return LlmAgent(name="agent", model=model, **options)


def with_file(text, data, mime_type):
    file = types.Part.from_bytes(data=data, mime_type=mime_type)
    return types.Content(parts=[types.Part(text=text), file])


def shared_prefix(model, requests):
    pairs = [(model.prompt(i - 1), model.prompt(i)) for i in requests]
    same = sum(len(os.path.commonprefix(pair)) for pair in pairs)  # noqa: RUF071, not paths
    return same / sum(len(new) for _, new in pairs)
