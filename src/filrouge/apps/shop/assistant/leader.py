"""The agent's callbacks, which stand in for the model whenever Python can take the step."""

from dataclasses import replace

from google.adk.agents import Context
from google.adk.models import LlmRequest, LlmResponse
from google.genai import types

from filrouge import HandOver, ModelUnavailable
from filrouge.apps.shop import masking, orders, tools
from filrouge.apps.shop.assistant import memory, offering, replies, vetting, wishes
from filrouge.apps.shop.assistant import phrases as said
from filrouge.apps.shop.assistant.memory import Plan
from filrouge.apps.shop.assistant.planning import Planner
from filrouge.apps.shop.assistant.situation import Situation
from filrouge.apps.shop.guards import guard_request
from filrouge.apps.shop.importing import browsing
from filrouge.apps.shop.language import plain
from filrouge.apps.shop.texts import removals
from filrouge.models import choose_model, default_model

_STAFF_QUOTED = 3


async def before_model(callback_context: Context, llm_request: LlmRequest) -> LlmResponse | None:
    turn = _Turn(callback_context)
    plan, is_unsure = await turn.plan()
    if not is_unsure and (plan.calls or not plan.wants_comment):
        return turn.step(plan)
    guard_request(callback_context, llm_request)
    async with browsing(callback_context) as tx:
        has_orders = bool(await orders.latest(tx, turn.now.customer, 1))
    # A small model calls whatever it is shown, even to answer "hello".
    kinds = offering.useful(turn.now, has_orders=has_orders) if turn.wishes else ()
    offering.shape(llm_request, turn.now, kinds, facts="" if is_unsure else turn.facts(plan))
    return None


async def without_model(callback_context: Context, llm_request: LlmRequest) -> LlmResponse:
    turn = _Turn(callback_context)
    plan, _ = await turn.plan()
    if not (plan.calls or plan.words or turn.results):
        plan.words = [turn.now.say("no_model"), turn.now.say("what_i_do")]
    return turn.step(plan)


async def on_model_error(
    callback_context: Context, llm_request: LlmRequest, error: Exception
) -> LlmResponse | None:
    """`adk web` builds the agent before anyone knows whether there is a model."""
    is_default = isinstance(error, ModelUnavailable) and llm_request.model == default_model().model
    is_absent = is_default and choose_model(None) is None
    return await without_model(callback_context, llm_request) if is_absent else None


async def after_model(callback_context: Context, llm_response: LlmResponse) -> LlmResponse | None:
    """No call of the model's to the shop's tools runs as it is, and no text shows unchecked."""
    if llm_response.partial:
        return llm_response.model_copy(update={"content": None})
    if not llm_response.content or memory.NOTES in (llm_response.custom_metadata or {}):
        return None
    turn, parts = _Turn(callback_context), llm_response.content.parts or []
    calls = [part.function_call for part in parts if part.function_call]
    plan, is_unsure = await turn.plan()
    if is_unsure and calls and all(call.name in turn.added_tools for call in calls):
        kept = types.ModelContent([part for part in parts if part.thought or not part.text])
        return llm_response.model_copy(update={"content": kept})
    if is_unsure and calls and turn.wishes:
        plan = await turn.plan_from(calls, plan)
    text = "".join(part.text for part in parts if part.text and not part.thought).strip()
    if not (calls or plan.calls) and (plan.wants_comment or not plan.words):
        question = turn.now.message if turn.results else ""
        if vetting.may_show(text, turn.now.lang, facts=turn.facts(plan), question=question):
            plan.words = [*plan.words, text]
    step = turn.step(plan)
    notes = (llm_response.custom_metadata or {}) | (step.custom_metadata or {})
    return llm_response.model_copy(update={"content": step.content, "custom_metadata": notes})


class _Turn:
    """One look at the turn under way."""

    def __init__(self, context: Context) -> None:
        self.context, self.now = context, Situation.of(context)
        # An approval goes on with an older message's turn, but has results of its own.
        events = context.session.events
        start = max((n for n, event in enumerate(events) if event.author == "user"), default=0)
        responses = [each for e in events[start + 1 :] for each in e.get_function_responses()]
        self.results = [each.response or {} for each in responses if each.name in tools.__all__]
        self._others = [str(each.response) for each in responses if each.name not in tools.__all__]
        self._is_answer = bool(events and events[start].get_function_responses())
        self.wishes = wishes.read(self.now.message, awaits_address=self.now.asked.awaits_address)

    @property
    def added_tools(self) -> set[str]:
        """Those that a program has given the agent beside the shop's. They run as usual."""
        own = getattr(self.context.get_invocation_context().agent, "tools", ())
        names = (getattr(tool, "name", None) or getattr(tool, "__name__", "") for tool in own)
        return set(names) - set(tools.__all__)

    async def plan(self) -> tuple[Plan, bool]:
        """The plan, and whether to ask the model first."""
        if self.results:
            return Plan() if self._is_answer else self._rest_of_plan(), False
        if self._others or self._is_answer:
            return Plan(), True
        quoted = self._said_by_staff()
        if quoted and self._asks_what_staff_said():
            return Plan(words=quoted, wants_comment=True), False
        async with browsing(self.context) as tx:
            planner = Planner(tx, self.now)
            if not await planner.answers_question():
                await planner.grant(self.wishes)
        if quoted and any(tool == "shop_information" for tool, _ in planner.plan.calls):
            planner.plan.words += quoted[-1:]  # it may be a promise that the pages do not make
            planner.plan.wants_comment = True
        return planner.plan, planner.is_unsure

    def _rest_of_plan(self) -> Plan:
        plan = next(filter(None, map(memory.plan_of, reversed(self.now.since))), Plan())
        if "error" in self.results[-1]:  # what follows counted on it
            is_cut = any(tool != "confirm_order" for tool, _ in plan.calls)
            return Plan(words=[self.now.say("rest_not_done")] * is_cut)
        if self.results[-1].get("offers_person") and not plan.offer:
            plan.offer = [("escalate_to_human", {"reason": self.now.message})]
        return plan

    async def plan_from(self, calls: list[types.FunctionCall], own: Plan) -> Plan:
        """The plan of the model's reading, unless Python's `own` is the one to keep."""
        async with browsing(self.context) as tx:
            planner = Planner(tx, self.now)
            read = [
                await offering.checked(call, self.wishes, planner)
                for call in calls[: wishes.MOST_CLAUSES]
            ]
            await planner.grant(list(dict.fromkeys(filter(None, read))))
        theirs = planner.plan
        if any(wish.kind in (*wishes.CART_CHANGES, "person") for wish in self.wishes):
            # The model may settle what Python would have asked about, and nothing else.
            changes = [call for call in own.offer if "sku" in call[1]]
            if changes and all(call in theirs.calls for call in changes):
                return Plan(calls=own.calls + own.offer)
            if own.offer or own.words or len(self.wishes) > 1:
                return own
        return theirs if theirs.calls or theirs.words else own

    def _asks_what_staff_said(self) -> bool:
        only_asks = all(
            wish.kind in ("remark", "find", "ask") or (wish.kind == "person" and wish.doubtful)
            for wish in self.wishes
        )
        return only_asks and bool(said.SAID_BY_STAFF.search(plain(self.now.message)))

    def _said_by_staff(self) -> list[str]:
        spoken = [(HandOver.person_in(e), memory.text_of(e)) for e in self.now.earlier]
        quoted = [self.now.say("staff_said", name=n, text=text) for n, text in spoken if n and text]
        return quoted[-_STAFF_QUOTED:]

    def facts(self, plan: Plan) -> str:
        told = [*replies.told(self.results, self.now.lang), *plan.words, *self._said_by_staff()]
        return "\n".join(dict.fromkeys(told + self._others))

    def step(self, plan: Plan) -> LlmResponse:
        """The next call, or else the reply."""
        if plan.calls:
            (tool, args), *rest = plan.calls
            part = types.Part.from_function_call(name=tool, args=args)
            plan = replace(plan, calls=rest)
        else:
            told = replies.told(self.results, self.now.lang)
            plan = replace(plan, words=plan.words or [self.now.say("what_i_do")] * (not told))
            removed = [] if self._is_answer else masking.removed_from(self.now.message)
            already = "".join(told)
            before = [each for each in removals(self.now.lang, removed) if each not in already]
            after = [each for each in plan.words if each not in already]
            part = types.Part(text="\n\n".join(before + told + after))
        return LlmResponse(content=types.ModelContent([part]), custom_metadata=plan.as_notes())
