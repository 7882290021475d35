"""A program on the API, and a customer on the socket, against a running server."""

import asyncio
import json
import secrets
import time

import httpx2
import jwt
from websockets.asyncio.client import connect

PATIENCE = 60
IDENTITY_SECRET = "a secret that only these tests know"


def signed(customer, seconds=600, secret=IDENTITY_SECRET):
    return jwt.encode({"sub": customer, "exp": time.time() + seconds}, secret)


def eventually(condition, seconds=PATIENCE):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "It never came about."
        time.sleep(0.05)
    return result


class Api(httpx2.Client):
    def __init__(self, server, key=None):
        self.key = key or server.run("create_api_key", "tests").strip()
        super().__init__(
            base_url=f"{server.url}/api/v1",
            headers={"Authorization": f"Bearer {self.key}"},
            timeout=PATIENCE,
            trust_env=False,
        )

    def start(self, **body):
        return self.post("/conversations", json=body).raise_for_status().json()["id"]

    def tell(self, chat, text, **more):
        return self.post(f"/conversations/{chat}/messages", json={"text": text, **more})

    def say(self, chat, text, **more):
        return self.tell(chat, text, **more).raise_for_status().json()["reply"]["text"]

    def read(self, chat):
        return self.get(f"/conversations/{chat}").raise_for_status().json()

    def settled(self, chat):
        return eventually(lambda: not (state := self.read(chat))["pending"] and state)

    def facts(self, chat):
        return {fact["slot"]: fact["value"] for fact in self.settled(chat)["facts"]}


class Socket:
    """One tab. It keeps the messages that it is sent, as the page does."""

    def __init__(self, token=None, identity=""):
        self.token, self.identity = token or secrets.token_urlsafe(), identity
        self.conversation, self.messages, self.connection = None, [], None

    async def open(self, server, *, greet=True, **options):
        options = {"origin": server.url, "proxy": None, "open_timeout": PATIENCE, **options}
        self.connection = await connect(server.socket_url, **options)
        if greet:
            position = {"conversation": self.conversation, "after": len(self.messages)}
            await self.send(type="hello", token=self.token, identity=self.identity, **position)
            await self.next("sync", "error")
        return self

    async def send(self, **frame):
        await self.connection.send(json.dumps(frame))

    async def next(self, *types):
        async with asyncio.timeout(PATIENCE):
            while True:
                frame = json.loads(await self.connection.recv())
                if frame["type"] == "sync":
                    self.conversation = frame["conversation"]
                    self.messages = ([] if frame["reset"] else self.messages) + frame["messages"]
                if frame["type"] in types:
                    return frame

    async def ask(self, text, key=None):
        key = key or secrets.token_hex(8)
        await self.send(type="send", key=key, text=text)
        while not (reply := self.reply_to(key)):
            frame = await self.next("sync", "error")
            assert frame["type"] == "sync", frame
        return reply["text"]

    def reply_to(self, key):
        asked = next((message["seq"] for message in self.messages if message["key"] == key), None)
        later = self.messages[asked:] if asked else []
        return next((message for message in later if message["source"] == "bot"), None)

    @property
    def texts(self):
        return [message["text"] for message in self.messages]
