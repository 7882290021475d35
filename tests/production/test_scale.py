import asyncio

from tests.production.crowd import Customer
from tests.production.site import ORDER
from tests.support.clients import Api
from tests.support.databases import new_database
from tests.support.server import Server


async def test_500_simultaneous_chats_never_see_each_others_order(site):
    crowd = [Customer(site) for _ in range(500)]
    for _turn in range(2):
        await asyncio.gather(*(customer.take_turn() for customer in crowd))
    await asyncio.gather(*(customer.connection.close() for customer in crowd))

    traces = site.query(
        "SELECT session_id, request::text FROM contextmode_snapshot UNION ALL "
        "SELECT session_id, text FROM contextmode_message UNION ALL "
        "SELECT session_id, value FROM contextmode_observation"
    )
    seen = {customer.conversation: set() for customer in crowd}
    for chat, text in traces:
        seen.get(str(chat), set()).update(ORDER.findall(text))
    assert seen == {customer.conversation: {customer.order} for customer in crowd}
    assert all(customer.order in customer.texts[-1] for customer in crowd)


def test_an_edited_rule_applies_to_the_next_message_in_every_process(site):
    def found():
        for web in site.webs:
            with Api(web, site.api.key) as api:
                yield api.post("/extract", json={"text": "me@example.com"}).json()["facts"]

    assert all(found())
    site.webs[0].shell("SlotRule.objects.filter(slot__name='email').delete()")
    assert not any(found())


def test_a_shop_moves_from_sqlite_to_postgresql_and_is_backed_up_from_there(site, tmp_path):
    def shop(name, url):
        (tmp_path / name).mkdir()
        return Server(tmp_path / name, "--demo", environment={"DATABASE_URL": url})

    with shop("small", "") as small, Api(small) as api:
        chat = api.start(customer="7")
        api.say(chat, "我的收货地址是上海市浦东新区世纪大道100号")
        before = api.settled(chat)

    large, back = shop("large", new_database(site.postgres.url)), shop("back", "")
    large.run("restore", small.data_dir / "db.sqlite3")
    with large, Api(large, api.key) as moved:
        assert moved.read(chat) == before
        assert "世纪大道100号" in moved.say(moved.start(customer="7"), "我的地址是什么？")
        large.run("backup", tmp_path / "shop.backup")

    back.run("restore", tmp_path / "shop.backup")
    assert back.run("export_catalog") == small.run("export_catalog")
    with back, Api(back, api.key) as restored:
        assert restored.read(chat) == before
