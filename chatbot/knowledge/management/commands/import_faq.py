from chatbot.knowledge.importers.columns import FAQ_ROLES
from chatbot.knowledge.importers.faq import plan_faq
from chatbot.knowledge.importers.plans import Plan
from chatbot.knowledge.importers.source import Progress, Source
from chatbot.knowledge.management.importing import ImportCommand


class Command(ImportCommand):
    help = (
        "Add and update FAQ entries from a table with the columns question and answer, "
        "or from a policy page in Markdown or text."
    )
    roles = list(FAQ_ROLES)

    def plan(self, source: Source, progress: Progress) -> Plan:
        return plan_faq(source, progress)
