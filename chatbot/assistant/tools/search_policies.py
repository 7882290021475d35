from chatbot.assistant.sections import policy_line
from chatbot.assistant.tools.tool import Arguments, Tool, ToolInput
from chatbot.knowledge import retrieval

RESULTS = 6


class PolicyArguments(Arguments):
    query: str


def run(call: ToolInput) -> str:
    ranked = retrieval.search_faq(call.arguments.query, call.briefing.prompt.language, call.vector)
    found = [each.policy for each in ranked[:RESULTS]]
    call.effects.policies += found
    return "\n".join(map(policy_line, found)) or "Nothing found. Try other words."


TOOL = Tool("search_policies", "Search the shop's policies and FAQ.", PolicyArguments, run)
