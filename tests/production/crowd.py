"""Customers who keep talking through a fault, and what must hold for each of them afterwards."""

import asyncio
from contextlib import asynccontextmanager
from itertools import count, pairwise

from websockets.exceptions import WebSocketException

from tests.production.site import ORDER
from tests.support.clients import PATIENCE, Socket, eventually

_numbers = count(77_000_000)


class Customer(Socket):
    """Reconnects as the page does, to either process, and sends again what was not acknowledged."""

    def __init__(self, site):
        super().__init__()
        self.site, self.order, self.sent = site, str(next(_numbers)), []
        self.connections = int(self.order)

    async def take_turn(self):
        text = "What is my order number?" if self.sent else f"My order number is {self.order}."
        key, acknowledged = f"turn-{len(self.sent)}", False
        self.sent.append((key, text))
        async with asyncio.timeout(2 * PATIENCE):
            while not self.reply_to(key):
                try:
                    if self.connection is None:
                        self.connections += 1
                        await self.open(self.site.webs[self.connections % 2])
                    if not acknowledged:
                        await self.send(type="send", key=key, text=text)
                        acknowledged = (await self.next("ack", "error"))["type"] == "ack"
                    while acknowledged and not self.reply_to(key):
                        await self.next("sync")
                except (OSError, WebSocketException):
                    self.connection = None
                    await asyncio.sleep(0.3)

    def check(self):
        site, chat = self.site, self.conversation
        busy = "SELECT 1 FROM conversations_conversation WHERE session_id = %s AND work_due_at > %s"
        eventually(lambda: not site.query(busy, chat, "-infinity"))
        stored = site.query(
            "SELECT seq, source, key, text FROM contextmode_message WHERE session_id = %s", chat
        )
        stored.sort()
        assert [row[0] for row in stored] == list(range(1, 2 * len(self.sent) + 1))
        assert [row[1] for row in stored] == ["customer", "bot"] * len(self.sent)
        assert [row[2:] for row in stored[::2]] == self.sent
        assert self.texts == [row[3] for row in stored]
        assert all(ORDER.findall(row[3]) == [self.order] for row in stored[1::2])

        chain = site.query(
            "SELECT from_seq, through_seq FROM contextmode_summary WHERE session_id = %s", chat
        )
        chain.sort()
        assert all(later[0] == earlier[1] + 1 for earlier, later in pairwise([(0, 0), *chain]))
        assert len(stored) - (chain[-1][1] if chain else 0) <= 4


@asynccontextmanager
async def talking(site, size=8):
    """Live load around the block, and two more turns each after it, which are then checked."""
    crowd, done = [Customer(site) for _ in range(size)], asyncio.Event()

    async def talk(customer):
        while not done.is_set():
            await customer.take_turn()
            await asyncio.sleep(0.2)
        await customer.take_turn()
        await customer.take_turn()
        await customer.connection.close()

    await asyncio.gather(*(customer.take_turn() for customer in crowd))
    async with asyncio.TaskGroup() as group:
        for customer in crowd:
            group.create_task(talk(customer))
        yield crowd
        done.set()
    for customer in crowd:
        customer.check()
