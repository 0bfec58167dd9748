"""What an operator does to a store: look inside, erase, prune, and move in or out."""

from filrouge.store.admin.keys import check_stored_key
from filrouge.store.admin.new_files import new_file
from filrouge.store.admin.operations import Admin
from filrouge.store.admin.timeline import Step
from filrouge.store.queries.listing import Conversation
from filrouge.store.queries.usage import USAGE_COUNTS

__all__ = ["USAGE_COUNTS", "Admin", "Conversation", "Step", "check_stored_key", "new_file"]
