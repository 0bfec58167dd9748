"""Short ways to ask a model directly, and to write a server's reply."""

import os

from google.adk.models.llm_request import LlmRequest
from google.genai import types

from filrouge.models import choose_model
from tests.models.wire import Raw


def model_at(server, spec):
    prefix = spec.partition("/")[0].upper()
    os.environ.update({f"{prefix}_API_KEY": "a-long-secret-key", f"{prefix}_BASE_URL": server.url})
    return choose_model(spec)


async def ask(model, *contents, stream=False, **config):
    """The model's last response."""
    request = LlmRequest(
        model=model.model,
        contents=list(contents) or [types.UserContent("Hi")],
        config=types.GenerateContentConfig(**config),
    )
    return [response async for response in model.generate_content_async(request, stream)][-1]


def text_of(response):
    return "".join(part.text or "" for part in response.content.parts) if response.content else None


def chat(stream, finish="stop", usage=None, **message):
    """A reply in Chat Completions."""
    choice = {
        "delta" if stream else "message": {"role": "assistant", **message},
        "finish_reason": finish,
    }
    reply = {"model": "m-2026", "choices": [choice], "usage": usage}
    return Raw([reply] if stream else reply)


def deltas(*pieces):
    chunks = [{"choices": [{"delta": piece, "finish_reason": None}]} for piece in pieces]
    return Raw([*chunks, {"choices": [{"delta": None, "finish_reason": "tool_calls"}]}])


def output(stream, *items, status="completed", **more):
    """A reply in Responses."""
    reply = {"model": "m-2026", "status": status, "error": None, "output": list(items), **more}
    return Raw([{"type": f"response.{status}", "response": reply}] if stream else reply)


def said(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


def tool_call(arguments, id="call12345", name="note"):
    return {"id": id, "type": "function", "function": {"name": name, "arguments": arguments}}
