"""A Hypothesis state machine: two workers on one database must behave as this serial model does."""

import asyncio
import copy
import itertools
import uuid
from collections import Counter, defaultdict

from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from benchmarks.stress.processes import Worker
from benchmarks.stress.serial_worker import ACTIONS, KEYS, NOTES, SEEDED, Request, serve
from filrouge import Store

CONVERSATIONS = (("alice", "a1"), ("alice", "a2"), ("bob", "b1"))
# A dead worker's leases must pass quickly; those of two that race must outlast a slow machine.
SHORT_LEASE, LONG_LEASE, OUTLASTED_LEASE = 0.1, 30, 1
LARGE = 10**150  # a list of a few such items is stored as patches


class SerialModel:
    def __init__(self):
        self.values = {}
        self.results = defaultdict(list)
        self.history = defaultdict(list)  # of each place: who wrote, and what
        self.messages = Counter()

    @staticmethod
    def place(name, key):
        return name[: 0 if key.startswith("app:") else 1 if key.startswith("user:") else 2], key

    def state(self, name):
        places = {key: self.place(name, key) for key in (*KEYS, SEEDED)}
        return {key: self.values[place] for key, place in places.items() if place in self.values}

    def erase(self, user):
        """Return the shared keys that they wrote."""
        shared = {
            key for (owner, key), past in self.history.items() if not owner and user in dict(past)
        }
        for past in self.history.values():
            kept = [entry for entry in past[:-1] if entry[0] != user]
            past[:] = kept + [(None if who == user else who, value) for who, value in past[-1:]]
        for table in self.values, self.history:
            for place in [place for place in table if place[0][:1] == (user,)]:
                del table[place]
        for name in [name for name in self.results if name[0] == user]:
            del self.results[name], self.messages[name]
        return sorted(shared)

    def turn(self, request):
        """Return every result that the conversation's model should now know."""
        name, calls = request.address[1:], request.calls
        self.values.setdefault(self.place(name, SEEDED), request.message_id)
        self.messages[name] += 1
        dies, dead = any(action == "die" for action, _, _ in calls), False
        for action, key, item in calls:
            place = self.place(name, key)
            result = {"items": [*self.values.get(place, []), item]}
            if dead := dead or action == "die":
                result = "interrupted"
            elif action == "fail":  # it commits nothing, so a crash loses its error too
                result = "interrupted" if dies else {"failed": True}
            elif action == "delete":
                if self.values.pop(place, None):
                    self.history[place].append((name[0], None))
            else:
                self.values[place] = result["items"]
                self.history[place].append((name[0], result["items"]))
            self.results[name].append(result)
        return list(self.results[name])


def _simplified(told):
    return [
        "interrupted"
        if result.get("interrupted")
        else {k: result[k] for k in result.keys() - {"note"}}
        for result in told
    ]


def _calls(*actions, most):
    return st.lists(st.tuples(st.sampled_from(actions), keys), min_size=1, max_size=most)


keys = st.sampled_from(KEYS)
workers = st.integers(0, 1)
names = st.sampled_from(CONVERSATIONS)
replies = _calls(*ACTIONS, most=4)


class Machine(RuleBasedStateMachine):
    def __init__(self, url, restart_database, done):
        super().__init__()
        self.url, self.restart, self.done = url, restart_database, done
        self.app = uuid.uuid4().hex
        self.model, self.numbers, self.completed = SerialModel(), itertools.count(), []
        self.workers = [Worker(serve), Worker(serve)]
        self.runner, self.store = asyncio.Runner(), Store(url)
        self.may_restart, self.may_stall = restart_database is not None, True

    def teardown(self):
        for worker in self.workers:
            worker.__exit__()
        with self.runner:
            self.runner.run(self.store.close())

    def _request(self, name, calls, ending="answer", lease=SHORT_LEASE):
        calls = [(action, key, LARGE + next(self.numbers)) for action, key in calls]
        number = next(self.numbers)
        return Request(
            self.url, lease, (self.app, *name), f"m{number}", calls, ending, number % 3 == 0
        )

    def _replace(self, worker):
        self.workers[worker].__exit__()
        self.workers[worker] = Worker(serve)

    @rule(worker=workers, name=names, calls=replies)
    def turn(self, worker, name, calls, ending="answer"):
        request = self._request(name, calls, ending)
        self.workers[worker].send(request)
        turn_id, told = self.workers[worker].receive()
        assert _simplified(told) == self.model.turn(request)
        assert (turn_id is not None) == (ending == "answer")
        if turn_id:
            self.completed.append((request, turn_id))
        self.done["turns" if turn_id else "failures"] += 1
        self.last = request

    @rule(
        worker=workers,
        name=names,
        calls=replies,
        ending=st.sampled_from(["fail", "cancelled"]),
        is_retried=st.booleans(),
    )
    def failed_turn(self, worker, name, calls, ending, is_retried):
        self.turn(worker, name, calls, ending)
        if is_retried:  # by the other worker, and its message is not stored again
            self.workers[1 - worker].send(self.last._replace(calls=[], ending="answer"))
            turn_id, told = self.workers[1 - worker].receive()
            assert turn_id
            assert _simplified(told) == self.model.results[name]
            self.done["retries"] += 1

    @rule(worker=workers, name=names, key=st.none() | keys)
    def erase(self, worker, name, key):
        """Between turns, or while a tool runs that goes on to write a key and a row."""
        user = name[0]
        written = self.model.erase(user)
        self.completed = [each for each in self.completed if each[0].address[1] != user]
        if key:
            self.workers[worker].send(self._request(name, [("erased", key)], "erased"))
            assert self.workers[worker].receive()[0] is None
        else:
            report = self.runner.run(self.store.erase_user(app_name=self.app, user_id=user))
            assert report["app_keys_kept"] == written
        left = self.runner.run(self.store.export_user(app_name=self.app, user_id=user))
        assert not any([left["conversations"], left["state"], *left["tables"].values()])
        self.done["erasures"] += 1

    @rule(worker=workers, name=names, calls=replies, at=st.integers(0, 4), key=keys)
    def crash(self, worker, name, calls, at, key):
        """In the middle of a reply's calls, or after them all."""
        if at <= len(calls):
            calls = [*calls[:at], ("die", key), *calls[at:]]
        request = self._request(name, calls, "die")
        self.workers[worker].send(request)
        try:
            raise AssertionError(f"The worker lived: {self.workers[worker].receive()}")
        except EOFError:
            self._replace(worker)
        self.model.turn(request)
        self.done["crashes"] += 1

    @rule(first=names, second=names, key=keys)
    def race(self, first, second, key, action="atomic", lease=LONG_LEASE):
        requests = [self._request(name, [(action, key)], lease=lease) for name in (first, second)]
        for worker, request in zip(self.workers, requests, strict=True):
            worker.send(request)
        if action == "slow":
            self.runner.run(self._write_for(1.2 * lease))
        told = {i: _simplified(worker.receive()[1]) for i, worker in enumerate(self.workers)}
        self.done["races"] += 1
        for order in ((0, 1), (1, 0)):
            model = copy.deepcopy(self.model)
            if told == {i: model.turn(requests[i]) for i in order}:
                self.model = model
                self._accept_either_seed(requests)
                return
        raise AssertionError(f"No serial order gives {told}.")

    def _accept_either_seed(self, requests):
        """A conversation is created before its turn takes any key, so in an order of its own."""
        ids = [request.message_id for request in requests]
        for request in requests:
            user = request.address[1]
            state = self.runner.run(self.store.get_user_state(app_name=self.app, user_id=user))
            place, seeded = ((user,), SEEDED), state[SEEDED.removeprefix("user:")]
            if self.model.values[place] in ids and seeded in ids:
                self.model.values[place] = seeded

    async def _write_for(self, seconds):
        await asyncio.sleep(0.3)
        async with NOTES.transaction(self.store):
            await asyncio.sleep(seconds)

    @precondition(lambda self: self.may_stall)
    @rule(first=names, second=names, key=keys)
    def race_beside_a_long_write(self, first, second, key):
        self.may_stall = False  # once in a run: it is slow
        self.race(first, second, key, "slow", OUTLASTED_LEASE)
        self.done["long writes"] += 1

    @precondition(lambda self: self.completed)
    @rule(worker=workers, which=st.integers(0, 50))
    def send_again(self, worker, which):
        request, turn_id = self.completed[which % len(self.completed)]
        self.workers[worker].send(request)
        assert self.workers[worker].receive() == (turn_id, None)
        self.done["repeats"] += 1

    @precondition(lambda self: self.completed)
    @rule(worker=workers)
    def restart_worker_or_database(self, worker):
        if self.may_restart:  # once in a run: it is slow
            self.may_restart = False
            self.restart()
        else:
            self._replace(worker)
        self.done["restarts"] += 1

    @invariant()
    def state_is_the_models(self):
        listed = self.runner.run(self.store.list_sessions(app_name=self.app)).sessions
        stored = {(session.user_id, session.id): session.state for session in listed}
        assert stored == {name: self.model.state(name) for name in self.model.results}

    @invariant()
    def messages_and_histories_are_the_models(self):
        for name, count in self.model.messages.items():
            ids = dict(zip(("app_name", "user_id", "session_id"), (self.app, *name), strict=True))
            events = self.runner.run(self.store.get_session(**ids)).events
            assert sum(event.author == "user" for event in events) == count
            for key in KEYS:
                history = self.runner.run(self.store.key_history(**ids, key=key))
                expected = self.model.history[self.model.place(name, key)]
                assert [(change.user_id, change.value) for change in history] == expected


def compare_with_serial_model(url, restart_database=None, *, runs=30, steps=30, seed_value=0):
    """Raises on a difference. Returns how many steps of each kind were taken."""
    done = Counter()

    @seed(seed_value)
    def machine():
        return Machine(url, restart_database, done)

    run_state_machine_as_test(
        machine,
        settings=settings(
            max_examples=runs,
            stateful_step_count=steps,
            deadline=None,
            database=None,
            phases=[Phase.generate],  # shrinking would take minutes
            suppress_health_check=list(HealthCheck),
        ),
    )
    return done
