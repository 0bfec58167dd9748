"""What to try next when a provider refuses a request, and what to remember of it."""

from google.adk.models import LlmResponse

from filrouge.context import limits, refusals
from filrouge.context.fitting import Fitted, fit
from filrouge.context.layout import Layout
from filrouge.context.limits import Limit
from filrouge.context.withholding import media_in, unanswered_in, withheld_from
from filrouge.errors import InvalidInput
from filrouge.events.deltas import add_notes

_SMALLEST_LIMIT = 64


class Attempts:
    """The requests of one model call. `fitted` is the one to send now."""

    def __init__(
        self, layout: Layout, known: Limit, learnt: Limit, answer: int | None, recall: int | None
    ) -> None:
        """`answer` and `recall` are the limits that were set on a reply and on quotations."""
        self._layout, self._answer, self._recall = layout, answer, recall
        self._known, self._noted = known, learnt
        if layout.transient.tokens > learnt.reserve:  # with a margin, since it may be growing
            learnt = learnt._replace(reserve=layout.transient.tokens * 5 // 4)
        self._first = learnt
        self._has_shrunk = False
        self.may_recall = True
        self._try(learnt)

    def _try(self, learnt: Limit) -> None:
        self._learnt = learnt
        self.fitted: Fitted = fit(
            withheld_from(self._layout, learnt.withheld), self._known.within(learnt), self._recall
        )

    def _try_without(self, digests: frozenset[int], learnt: Limit) -> bool:
        if is_new := not digests <= learnt.withheld:
            self._try(learnt.within(Limit(withheld=digests)))
        return is_new

    def retry_after(self, error: BaseException, sent: int) -> bool:
        """Prepare another request, if one might pass where that of `sent` tokens did not."""
        if overflow := refusals.overflow_in(error):
            self._shrink(overflow, sent)
            return True
        if not refusals.is_rejection(error):
            return False
        # The cause may be in an earlier turn, which would then make every later one fail.
        had_quotations, self.may_recall = sent > self.fitted.tokens, False
        suspects = media_in(self.fitted.history) | unanswered_in(self._layout)
        return self._try_without(suspects, self._learnt) or had_quotations

    def _shrink(self, overflow: refusals.Overflow, sent: int) -> None:
        before = self.fitted
        stated = limits.stated_limit(overflow, sent, self._answer)
        learnt = self._learnt.within(stated)
        if stated.usual >= sent:  # our estimate does not explain it, but a file's size may
            if self._try_without(media_in(before.history), learnt):
                return
            # The first refusal usually comes just past the limit.
            learnt = learnt.within(Limit(sent // 2 if self._has_shrunk else sent * 2 // 3))
        self._has_shrunk = True
        while learnt.usual >= _SMALLEST_LIMIT:
            self._try(learnt)
            if media_in(self.fitted.current) != media_in(before.current):
                break  # the file is all that is left to blame, so the history may come back
            if self.fitted.tokens < before.tokens:
                return
            learnt = learnt._replace(usual=learnt.usual // 2)
        first = self._first.within(stated)._replace(withheld=learnt.withheld)
        if self._try_without(media_in(before.current), first):
            self._has_shrunk = False
        elif sent > before.tokens:
            self.may_recall = False
        else:
            raise InvalidInput(
                "This message is too long for the model's context, with the agent's instruction"
                f" and tools: it refused {sent:,} tokens or so. Send a shorter one, or give the"
                " model a larger context."
            ) from None

    def with_note(self, response: LlmResponse, model: str, sent: int) -> LlmResponse:
        """The response, with what this call has taught, for every process to find."""
        learnt = self._learnt
        if self._has_shrunk:  # a long message may have pushed it below what the model just took
            learnt = learnt._replace(usual=min(max(learnt.usual, sent), self._first.usual))
        counted = response.usage_metadata.prompt_token_count if response.usage_metadata else None
        if (lower := limits.corrected(self._known.within(learnt), sent, counted)) and not media_in(
            self.fitted.contents()
        ):
            learnt = learnt.within(Limit(lower))
        if not self.fitted.hidden:  # the reserve matters only once there are cuts
            learnt = learnt._replace(reserve=self._noted.reserve)
        if response.partial or learnt == self._noted:
            return response
        response = response.model_copy()
        add_notes(response, limit=limits.note_of(model, learnt))
        return response
