"""The questions that the bot could not answer, like ones together."""

from dataclasses import dataclass
from uuid import UUID

from django import forms
from django.contrib import messages
from django.db import transaction
from django.db.models import OuterRef, Subquery
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from chatbot.console.access import VIEW, StaffRequest, staff_view
from chatbot.conversations.models import Reply
from chatbot.knowledge.models import FaqEntry
from chatbot.knowledge.retrieval import group_alike
from contextmode.models import Message

# The latest are grouped. Older ones come up as these are dealt with.
GROUPED = 300
GROUPS_SHOWN = 40
PHRASINGS_OFFERED = 8


@dataclass(frozen=True)
class Asked:
    pk: int
    conversation: UUID
    seq: int
    text: str


class Resolution(forms.Form):
    replies = forms.RegexField(r"^\d{1,18}(,\d{1,18})*$", max_length=GROUPED * 19)
    questions = forms.CharField(required=False, max_length=40_000)
    answer = forms.CharField(required=False, max_length=10_000)


@staff_view(VIEW)
def unanswered(request: StaffRequest) -> HttpResponse:
    question = Message.objects.filter(session=OuterRef("conversation"), seq=OuterRef("asked_seq"))
    rows = (
        Reply.objects.filter(unanswered=True, reviewed=False)
        .annotate(question=Subquery(question.values("text")))
        .order_by("-pk")
        .values_list("pk", "conversation", "message__seq", "question")
    )
    asked = [Asked(pk, chat, seq, " ".join(text.split())) for pk, chat, seq, text in rows[:GROUPED]]
    groups = [[asked[at] for at in group] for group in group_alike([each.text for each in asked])]
    shown = [
        {
            "count": len(group),
            "replies": ",".join(str(each.pk) for each in group),
            "phrasings": list({each.text.casefold(): each for each in group}.values())[
                :PHRASINGS_OFFERED
            ],
        }
        for group in groups[:GROUPS_SHOWN]
    ]
    context = {"groups": shown, "more": len(groups) > GROUPS_SHOWN, "section": "unanswered"}
    return render(request, "console/unanswered.html", context)


@staff_view("knowledge.add_faqentry")
@require_POST
@transaction.atomic
def resolve(request: StaffRequest) -> HttpResponse:
    form = Resolution(request.POST)
    if not form.is_valid():
        problems = (f"{name}: {' '.join(map(str, errors))}" for name, errors in form.errors.items())
        messages.error(request, " ".join(problems))
        return redirect("console:unanswered")
    questions, answer = form.cleaned_data["questions"], form.cleaned_data["answer"]
    if not (questions or "ignore" in request.POST):
        messages.error(request, _("An FAQ entry needs at least one question."))
        return redirect("console:unanswered")
    Reply.objects.filter(pk__in=form.cleaned_data["replies"].split(",")).update(reviewed=True)
    if "ignore" in request.POST:
        return redirect("console:unanswered")
    entry = FaqEntry.objects.create(questions=questions, answer=answer, visible=bool(answer))
    if answer:
        messages.success(request, _("The bot gives this answer from now on."))
        return redirect("console:unanswered")
    messages.warning(request, _("Write the answer and make the entry visible, so the bot uses it."))
    return redirect("admin:knowledge_faqentry_change", entry.pk)
