from contextmode.models.observations import Conflict, Hunch, Observation
from contextmode.models.profiles import Profile
from contextmode.models.revisions import InstalledDefault, Revision
from contextmode.models.rules import Slot, SlotRule
from contextmode.models.sessions import Message, Session
from contextmode.models.snapshots import Snapshot
from contextmode.models.summaries import Summary

__all__ = [
    "Conflict",
    "Hunch",
    "InstalledDefault",
    "Message",
    "Observation",
    "Profile",
    "Revision",
    "Session",
    "Slot",
    "SlotRule",
    "Snapshot",
    "Summary",
]
