from contextmode.models.revisions import Revision

__all__ = ["Revision"]
