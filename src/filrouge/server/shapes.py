"""The bodies of requests and answers, for validation and for the OpenAPI document."""

from typing import Annotated, Any, Literal

from google.genai import types
from pydantic import BaseModel, ConfigDict, Field, StrictBool, WithJsonSchema, model_validator
from pydantic.alias_generators import to_camel

from filrouge.conversation.endings import FinishReason
from filrouge.conversation.turn import Pending, Status, ToolCall
from filrouge.conversation.unfinished import Ending
from filrouge.state.run import Conflict

Name = Annotated[str, Field(min_length=1, max_length=512)]
State = dict[str, Any]


class Shape(BaseModel):
    """A body. As in ADK, a field is read in camelCase or snake_case, and null means absent."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)

    @model_validator(mode="before")
    @classmethod
    def _without_nulls(cls, data: object) -> object:
        return {k: v for k, v in data.items() if v is not None} if isinstance(data, dict) else data


class StrictShape(Shape):
    """A body that refuses unknown fields."""

    model_config = ConfigDict(extra="forbid", val_json_bytes="base64")


class InlineData(StrictShape):
    mime_type: Annotated[str, Field(pattern=r"^[\x20-\x7e]{1,200}$")]
    data: Annotated[bytes, WithJsonSchema({"type": "string", "format": "byte"})]
    display_name: str | None = None


class Confirmation(StrictShape):
    id: Name
    name: str
    response: dict[str, Any]


class Part(StrictShape):
    """Text, inline data, or the answer to what is pending. Nothing else is taken."""

    text: str | None = None
    inline_data: InlineData | None = None
    function_response: Confirmation | None = None

    def for_adk(self) -> types.Part:
        return types.Part.model_validate(self.model_dump(exclude_none=True))


class Message(StrictShape):
    role: Literal["user"] | None = None
    parts: list[Part] = Field(min_length=1, max_length=100)


class RunRequest(Shape):
    app_name: Name
    user_id: Name
    session_id: Name
    new_message: Message
    streaming: StrictBool = Field(False, description="With /run_sse, also send partial events.")
    state_delta: State | None = None
    custom_metadata: dict[str, Any] | None = None


class Edit(StrictShape):
    invocation_id: Name = Field(description="That of the message to replace, or its turn's id.")
    new_message: Message
    state_delta: State | None = None


class Approval(StrictShape):
    payload: Any = None


class Rejection(StrictShape):
    reason: str | None = None


class Answer(StrictShape):
    response: Any = Field(json_schema_extra={"not": {"type": "null"}})


class Title(StrictShape):
    title: str


class Stopped(Shape):
    stopped: bool


class NewSession(Shape):
    session_id: Annotated[str, Field(max_length=512)] | None = None
    state: State | None = None
    events: list[Any] | None = Field(None, description="Refused unless empty.")


class StateChange(Shape):
    state_delta: State


class Rewind(Shape):
    rewind_before_invocation_id: Name


class NewArtifact(Shape):
    filename: Name
    artifact: Part
    custom_metadata: dict[str, Any] | None = None


class Error(Shape):
    detail: str
    code: str


class Event(Shape):
    """ADK's event. Its other fields are as ADK documents them."""

    id: str
    invocation_id: str
    author: str
    timestamp: float
    content: dict[str, Any] | None = None
    actions: dict[str, Any]
    partial: bool | None = None


class Session(Shape):
    id: str
    app_name: str
    user_id: str
    state: State
    events: list[Event]
    last_update_time: float


class Usage(Shape):
    prompt_tokens: int
    completion_tokens: int
    total_tokens: int
    estimated_tokens: int
    cached_tokens: int


class Turn(Shape):
    id: str
    status: Status
    response_text: str
    finish_reason: FinishReason
    tool_calls: list[ToolCall]
    state_delta: State
    conflicts: list[Conflict]
    pending: list[Pending]
    usage: Usage
    events: list[Event]


class Application(Shape):
    name: str
    description: str
    bundled: bool
    has_model: bool
    takes_messages: bool
    takes_files: bool
    has_view: bool
    crosses_conversations: bool
    order: int
    client_tools: list[str]
    client_keys: list[str] | None = None
    client_answers: list[str]


class Me(Shape):
    user: str
    admin: bool
    lang: str
    apps: list[Application]
    max_upload_bytes: int


class Listed(Shape):
    """A conversation, as a list shows it. With no title, `subject` is a tool's first text."""

    id: str
    title: str | None = None
    subject: str | None = None
    excerpt: str | None = None
    create_time: float | None = None
    last_update_time: float


class Conversations(Shape):
    conversations: list[Listed]
    next: str | None = None


class Events(Shape):
    events: list[Event]
    next: int | None = None


class SharedState(Shape):
    state: State


class Snapshot(Shape):
    """A conversation's state, what waits for an answer, and what has become of its last turn."""

    state: State
    pending: list[Pending]
    running: bool
    unfinished: Ending | None = None
    received: list[str]


class KeyWrite(Shape):
    """One write of a key. `hidden` says that another user wrote it, so its value is left out."""

    time: float
    value: Any = None
    deleted: bool
    hidden: bool
    agent: str | None = None
    tool: str | None = None
    user_id: str | None = None
    session_id: str | None = None


class Uploaded(Shape):
    name: str
    version: int
    size: int
    kind: str | None = None
    profile: dict[str, Any] | None = None
