"""Recall by meaning, with a function, with servers on loopback, and with a tiny local model."""

import asyncio
import json

import numpy as np
import pytest
from tokenizers import Tokenizer, models, pre_tokenizers

from filrouge import Recall, Store
from filrouge.memory import local_model, meaning, vectors
from tests.memory.helpers import OWNER, ask, found, rows, said, topics
from tests.models.fixtures import blank_settings, server
from tests.models.wire import Raw, Refusal
from tests.support.agents import Gate, agent, talk, until

__all__ = ["blank_settings", "server"]

FACT, QUESTION = "The kitten is Tigrou", "Which pet do I have?"


def by(embedder):
    return Recall(scope="user", embedder=embedder)


class Counting:
    def __init__(self):
        self.texts = []

    async def __call__(self, texts):
        self.texts += texts
        return topics(texts)


async def test_it_finds_other_words_and_embeds_each_message_once(store):
    embedder = Counting()
    await said(store, "a", "We took the Peugeot", "Fine", "Hm", "Well", "So", "Yes", FACT)
    assert "Tigrou" not in (await ask(store, QUESTION))[1]
    turn, prompt = await ask(store, QUESTION, by(embedder))
    assert "Tigrou" in prompt and "Peugeot" not in prompt and turn.recall_warning is None
    await said(store, "a", "We left Paris")
    assert (await found(store, "my town", embedder))[0] == "We left Paris"
    assert embedder.texts.count(FACT) == len(await rows(store, "vectors")) == 1
    for idle in "Thanks", "What is the capital of Peru?":
        assert not (await ask(store, idle, by(embedder)))[0].recalled


@pytest.mark.parametrize("cut", [{"window_events": 2}, {"context_tokens": 900}])
async def test_it_works_within_a_conversation(cut):
    conv = talk(agent(respond="word " * 200), None, recall=Recall(embedder=topics), **cut)
    for message in FACT, "One", "Two", "Three", QUESTION:
        turn = await conv.turn(message)
    assert turn.left_out and turn.recalled[0].text == FACT


async def test_another_embedder_has_vectors_of_its_own():
    def reordered(order):
        return lambda texts: np.array(topics(texts))[:, order]

    async with Store() as store:
        await said(store, "a", FACT)
        await said(store, "b", "We took the Peugeot")
        for order in [0, 1, 2, 3], [3, 2, 0, 1], [0, 1, 2, 3, 3]:
            assert await found(store, QUESTION, reordered(order)) == [FACT]


@pytest.mark.parametrize(
    ("embedder", "cause"),
    [
        (lambda texts: 1 / 0, "division by zero"),
        (lambda texts: [[1.0]], "shape"),
        (lambda texts: [[float("nan")]] * len(texts), "not finite"),
        (lambda texts: topics(texts) if FACT not in texts else None, "failed"),
        (lambda texts: asyncio.sleep(60), "no answer in time"),
    ],
)
async def test_when_it_fails_words_work_and_the_turn_says_so(embedder, cause, monkeypatch):
    monkeypatch.setattr(meaning, "WAIT_SECONDS", 0.05 if "time" in cause else 60)
    async with Store() as store:
        await said(store, "a", FACT)
        conv = talk(agent(), store, recall=by(embedder))
        turn = await conv.turn("What is my kitten called?", message_id="1")
        assert turn.recalled[0].text == FACT and cause in turn.recall_warning
        assert await conv.turn("What is my kitten called?", message_id="1") == turn


async def test_a_backlog_holds_up_no_commit_and_goes_on_after_a_stop(sqlite_url, monkeypatch):
    gate, embedder = Gate(), Counting()

    async def slow(texts):
        if FACT in texts:
            await gate.pass_through()
        return await embedder(texts)

    async with Store(sqlite_url) as store:
        await said(store, "a", FACT)
        await said(store, "b", *(f"Line {n}" for n in range(256)))
        asking = asyncio.ensure_future(found(store, QUESTION, slow))
        await gate.reached()
        asking.cancel()
        monkeypatch.setattr(meaning, "WAIT_SECONDS", 0)
        turn, _ = await ask(store, QUESTION, by(slow))
        assert "1 events that are being embedded" in turn.recall_warning
    monkeypatch.undo()
    gate.open()
    async with Store(sqlite_url) as store:
        assert (await found(store, QUESTION, slow))[0] == FACT
        await until(lambda: not store._engine.jobs)
    assert embedder.texts.count("Line 7") == 1


async def test_a_running_conversation_is_embedded_before_another_asks():
    async with Store() as store:
        conv = talk(agent(respond="ok"), store, recall=by(topics))
        for message in FACT, *(f"My shelf {n}" for n in range(4)):
            await conv.turn(message)
        await until(lambda: not store._engine.jobs)
        (chunk,) = await rows(store, "vectors")
    assert chunk["first_seq"] == 1 and chunk["last_seq"] >= 8


async def test_vectors_stay_with_their_messages_as_matrices_come_and_go(monkeypatch):
    monkeypatch.setattr(vectors, "_ROWS_A_MATRIX", 2)
    texts = {"a": FACT, "b": "We took the Peugeot", "c": "We left Paris", "d": "A cat sleeps"}
    async with Store() as store:
        for name, text in texts.items():
            await said(store, name, text)
            assert FACT in await found(store, QUESTION, topics)
        await store.delete_session(**OWNER, session_id="a")
        for query, name in ("my pet", "d"), ("my car", "b"), ("my town", "c"):
            assert await found(store, query, topics) == [texts[name]]


def _openai(body):
    items = [{"index": n, "embedding": v} for n, v in enumerate(topics(body["input"]))]
    return Raw({"data": items[::-1]})


def _gemini(body):
    texts = [request["content"]["parts"][0]["text"] for request in body["requests"]]
    return Raw({"embeddings": [{"values": vector} for vector in topics(texts)]})


@pytest.mark.parametrize(
    ("name", "reply", "path"),
    [
        ("openai/small", _openai, "/v1/embeddings"),
        ("gemini/gemini-embedding-001", _gemini, "gemini-embedding-001:batchEmbedContents"),
    ],
)
async def test_hosted_embedders(server, monkeypatch, name, reply, path):
    prefix = name.partition("/")[0].upper()
    monkeypatch.setenv(f"{prefix}_BASE_URL", server.url)
    monkeypatch.setenv(f"{prefix}_API_KEY", "secret")
    async with Store() as store:
        await said(store, "a", FACT)
        server.replies = [Refusal(401, "bad key")]
        assert "bad key" in (await ask(store, QUESTION, by(name)))[0].recall_warning
        server.replies = [reply]
        assert await found(store, QUESTION, name) == [FACT]
    assert server.requests[-1].path.endswith(path) and "secret" in repr(server.requests[-1].headers)


def test_the_local_model_reads_its_files_and_attends_to_the_whole_text(tmp_path, monkeypatch):
    shapes = {
        f"embeddings.{name}_embeddings.weight": (9, 8)
        for name in ("word", "position", "token_type")
    }
    dense = [f"attention.self.{name}" for name in ("query", "key", "value")]
    for name in [*dense, "attention.output.dense", "intermediate.dense", "output.dense"]:
        shapes |= {f"encoder.layer.0.{name}.weight": (8, 8), f"encoder.layer.0.{name}.bias": (8,)}
    for name in "embeddings", "encoder.layer.0.attention.output", "encoder.layer.0.output":
        shapes |= {f"{name}.LayerNorm.weight": (8,), f"{name}.LayerNorm.bias": (8,)}
    header, data, rng = {}, b"", np.random.default_rng(0)
    for name, shape in shapes.items():
        tensor = (rng.normal(0, 0.5, shape).astype("f4").view("u4") >> 16).astype("<u2").tobytes()
        offsets = [len(data), len(data := data + tensor)]
        header[name] = {"dtype": "BF16", "shape": shape, "data_offsets": offsets}
    text = json.dumps(header).encode()
    (tmp_path / "model.safetensors").write_bytes(len(text).to_bytes(8, "little") + text + data)
    config = {"layer_norm_eps": 1e-12, "num_attention_heads": 2, "num_hidden_layers": 1}
    (tmp_path / "config.json").write_text(json.dumps(config | {"pad_token_id": 1}))
    tokenizer = Tokenizer(models.WordLevel({"a": 0, "b": 1, "c": 2}, "a"))
    tokenizer.pre_tokenizer = pre_tokenizers.Whitespace()
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    monkeypatch.setenv(local_model.FOLDER_VARIABLE, str(tmp_path))

    texts = ["a b c", "a b", "a c b", "a b b"]
    together = local_model.embed(texts)
    assert np.allclose(together, [local_model.embed([text])[0] for text in texts], atol=1e-5)
    assert len({vector.round(3).tobytes() for vector in together}) == len(texts)
