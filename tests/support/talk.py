"""The steps of a turn, one after another in the test's own thread and transaction."""

from asgiref.sync import async_to_sync

from chatbot.assistant.replying import Unwatched, write_reply
from chatbot.conversations import afterwards, claims, loading
from chatbot.conversations.accepting import Sent, accept
from chatbot.conversations.attempts import Attempt
from chatbot.conversations.finishing import finish
from chatbot.conversations.live import Draft
from chatbot.conversations.opening import open_conversation
from chatbot.conversations.preparing import prepare
from contextmode.services.facts import facts_of


class Talk:
    def __init__(self, **options):
        self.id = open_conversation("api", **options).pk

    @property
    def row(self):
        return loading.with_id(self.id)

    @property
    def facts(self):
        return {fact.slot.name: fact.value for fact in facts_of(self.row.session)}

    @property
    def texts(self):
        return [message.text for message in self.row.session.messages.all()]

    @property
    def reply(self):
        return self.row.replies.latest("from_seq")

    @property
    def request(self):
        return self.row.session.snapshots.latest("pk").request

    @property
    def prompt(self):
        return "\n".join(message["content"] for message in self.request["messages"])

    def send(self, text, **more):
        return accept(self.id, Sent(text, **more))

    def begin(self):
        """Writes the reply, and gives the function that stores it."""
        claim = claims.take(self.id)
        attempt = Attempt(claim, Draft(claim.conversation, claim.asked_seq), prepare(claim))
        briefing, request = attempt.prepared.briefing, attempt.prepared.request
        written = async_to_sync(write_reply)(briefing, request, Unwatched(), attempt.calls.append)
        return lambda: finish(attempt, written)

    def say(self, text, **more):
        self.send(text, **more)
        self.begin()()
        afterwards.work(self.id)
        return self.reply.message.text

    def chatter(self, turns):
        for _ in range(turns):
            self.say("Lovely weather today.")
        return self
