"""Customers who keep talking through a fault, and what must hold for each of them afterwards."""

import asyncio
from contextlib import asynccontextmanager, suppress
from itertools import count, cycle, islice, pairwise

import httpx2
from websockets.exceptions import WebSocketException

from tests.production.site import ORDER
from tests.support.clients import PATIENCE, Socket, eventually

_numbers = count(77_000_000)
# Baskets hold these products, and it is their prices that change.
MUGS = range(1, 13)


class Customer(Socket):
    """Reconnects as the page does, to either process, and sends again what was not acknowledged."""

    def __init__(self, site):
        super().__init__()
        self.site, self.order, self.sent = site, str(next(_numbers)), []
        self.connections = int(self.order)

    @property
    def introduction(self):
        return f"My order number is {self.order}."

    async def take_turn(self):
        text = "What is my order number?" if self.sent else self.introduction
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


class Shopper(Customer):
    """In each later turn, the model sets a line of their basket and looks up their order."""

    def __init__(self, site):
        super().__init__(site)
        self.email, self.lines = f"shopper{chr(97 + self.connections % 26)}@example.com", []
        site.store.put_order(int(self.order), self.email)

    @property
    def introduction(self):
        return f"{super().introduction} My email is {self.email}."

    async def take_turn(self):
        if turn := len(self.sent):
            self.lines.append({"product": f"MUG-{MUGS[turn % len(MUGS)]}", "quantity": turn})
            self.site.wanted[self.order] = self.lines[-1]
        await super().take_turn()

    def check(self):
        """Only a turn that the model finished has changed the basket."""
        super().check()
        turns = zip(self.lines, self.texts[3::2], strict=True)
        expected = {e["product"]: e["quantity"] for e, reply in turns if reply.endswith("here.")}
        basket, prices = self.site.api.read(self.conversation)["basket"], self.site.store_prices()
        assert {line["sku"]: line["quantity"] for line in basket["lines"]} == expected
        due = sum(prices[int(sku.removeprefix("MUG-"))] * n for sku, n in expected.items())
        assert float(basket["subtotal"]) == due

        asked = (str(request) for request in self.site.model.requests_to("chat"))
        assert any(self.order in request and "JD0146" in request for request in asked)


class Clicker(Customer):
    """Before each later turn, clicks a line of their basket: first to add it, then to change it."""

    def __init__(self, site):
        super().__init__(site)
        self.ids = dict(site.query("SELECT sku, id FROM knowledge_product"))
        # By SKU, the quantities that a line may have: two where a click's answer was lost.
        self.possible, self.confirmed = {}, 0

    async def take_turn(self):
        if turn := len(self.sent):
            await self.click(f"MUG-{MUGS[turn // 2 % len(MUGS)]}", turn)
        await super().take_turn()

    async def click(self, sku, turn):
        """A click has no key, so the page never sends one again. It counts once or not at all."""
        before = self.possible.get(sku, {0})
        if turn % 2:
            frame, after = {"type": "quantity", "quantity": 10 + turn}, {10 + turn}
        else:
            frame, after = {"type": "add"}, {quantity + 1 for quantity in before}
        self.possible[sku] = before | after
        try:
            await self.send(product=self.ids[sku], **frame)
            # Frames are handled in order, so the pong says that the click is stored.
            await self.send(type="ping")
            assert (await self.next("pong", "error"))["type"] == "pong"
        except (OSError, WebSocketException):
            self.connection = None
        else:
            self.possible[sku] = after
            self.confirmed += 1

    def check(self):
        super().check()
        lines = self.site.api.read(self.conversation)["basket"]["lines"]
        stored = {line["sku"]: line["quantity"] for line in lines}
        assert self.confirmed
        for sku in stored | self.possible:
            assert stored.get(sku, 0) in self.possible[sku]


async def deliver(site, id_, topic="product.updated"):
    """Sends a webhook until either process takes it."""
    body, headers = site.store.webhook(id_, topic)
    async with httpx2.AsyncClient(trust_env=False, timeout=PATIENCE) as client:
        for web in cycle(site.webs[:: 1 if id_ % 2 else -1]):
            with suppress(httpx2.HTTPError):
                url = f"{web.url}/store/webhook"
                (await client.post(url, content=body, headers=headers)).raise_for_status()
                return
            await asyncio.sleep(0.3)


async def reprice(site, done):
    for id_ in cycle(MUGS):
        last, product = done.is_set(), site.store.products[id_]
        product["regular_price"] = str(int(product["regular_price"]) + 1)
        await deliver(site, id_)
        if last:
            return
        await asyncio.sleep(2)


@asynccontextmanager
async def talking(site, size=8):
    """Live load and changing prices around the block, then two more turns each. All is checked."""
    kinds = islice(cycle([Customer, Shopper, Clicker, Shopper]), size)
    crowd, done = [kind(site) for kind in kinds], asyncio.Event()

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
        group.create_task(reprice(site, done))
        yield crowd
        done.set()
    eventually(lambda: site.prices() == site.store_prices())
    for customer in crowd:
        customer.check()
