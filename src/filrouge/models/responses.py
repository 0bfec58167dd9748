"""OpenAI's Responses protocol, with nothing stored at the provider."""

import re
from collections.abc import AsyncGenerator, AsyncIterable

from google.adk.models.llm_response import LlmResponse
from google.genai.types import Content, FinishReason, Part

from filrouge.models import replies
from filrouge.models.history import kept
from filrouge.models.replies import ErrorInReply, Json, UnreadableReply

PATH = "/responses"


def add_history(body: Json, contents: list[Content]) -> None:
    body["store"] = False
    if not re.match(r"(ft:|chat)?gpt-[34]|.*chat", body["model"]):  # Those do not reason.
        body["include"] = ["reasoning.encrypted_content"]
    for content in contents:
        reasoned = False
        for part in content.parts or []:
            reasoning, item = kept(part).get("reasoning", []), kept(part).get("item", {})
            # Reasoning needs the id of the item that follows, and an id needs its reasoning.
            if not (reasoned := reasoned or bool(reasoning)):
                item = {name: value for name, value in item.items() if name != "id"}
            body["input"] += [*reasoning, _item(content.role, part, item)]


def _item(role: str | None, part: Part, item: Json) -> Json:
    if call := part.function_call:
        function = {"name": call.name, "arguments": replies.as_text(call.args)}
        return {"type": "function_call", "call_id": call.id, **function, **item}
    if result := part.function_response:
        output = replies.as_text(result.response)
        return {"type": "function_call_output", "call_id": result.id, "output": output}
    if role != "model":
        return {"type": "message", "role": "user", "content": [_block(part)]}
    message = {"type": "message", "role": "assistant", "content": part.text or "", **item}
    if "id" in item:  # An item with an id must have the form in which it came.
        text: Json = {"type": "output_text", "text": part.text, "annotations": []}
        message |= {"status": "completed", "content": [text]}
    return message


def _block(part: Part) -> Json:
    if (text := replies.text_in(part)) is not None:
        return {"type": "input_text", "text": text}
    kind, name, url = replies.file_in(part)
    if kind.startswith("image/"):
        return {"type": "input_image", "detail": "auto", "image_url": url}
    if url.startswith("data:"):
        return {"type": "input_file", "filename": name, "file_data": url}
    return {"type": "input_file", "file_id" if url.startswith("file-") else "file_url": url}


def read(reply: Json) -> LlmResponse:
    if not isinstance(reply.get("output"), list):
        raise UnreadableReply(str(reply))
    status = reply.get("status") or "completed"
    if status not in ("completed", "incomplete"):
        raise ErrorInReply({"code": 502, "message": f"Its answer broke off ({status})."})
    parts, refusal = [], ""
    reasoning: list[Json] = []  # It is kept with the item that it led to.
    for item in reply["output"]:
        labels = {name: item[name] for name in ("id", "phase") if item.get(name)}
        keep: Json = {"reasoning": reasoning, "item": labels}
        if item.get("type") == "reasoning" and item.get("encrypted_content"):
            back = {name: item[name] for name in ("type", "id", "encrypted_content")}
            reasoning.append(back | {"summary": item.get("summary") or []})
        elif item.get("type") == "function_call":
            call = item.get("call_id"), item.get("name") or "", item.get("arguments")
            parts.append(replies.call_part(*call, **keep))
            reasoning = []
        elif item.get("type") == "message":
            blocks = item.get("content") or []
            refusal += "".join(block.get("refusal") or "" for block in blocks)
            if (text := "".join(block.get("text") or "" for block in blocks)).strip():
                parts.append(replies.text_part(text, **keep))
                reasoning = []
    finish = FinishReason.STOP
    if status == "incomplete":
        filtered = (reply.get("incomplete_details") or {}).get("reason") == "content_filter"
        finish = FinishReason.SAFETY if filtered else FinishReason.MAX_TOKENS
    return replies.whole_reply(reply, parts, finish, refusal)


async def read_stream(events: AsyncIterable[object]) -> AsyncGenerator[LlmResponse, None]:
    """Pieces of text, then the whole reply if the server said that it had finished."""
    items = []
    async for data in events:
        event = replies.checked(data)
        match event.get("type"):
            case "response.output_text.delta" if event.get("delta"):
                yield replies.piece(event["delta"])
            case "response.output_item.done":
                items.append(event["item"])
            case "response.completed" | "response.incomplete" | "response.failed":
                reply = replies.checked(event["response"])
                yield read(reply | {"output": reply.get("output") or items})
            case "error":
                raise ErrorInReply(event)
