"""What ADK's own server leaves out of a response: credentials, and its internal metadata."""

from google.adk.auth.auth_credential import _redact_credential_secrets as redacted
from google.adk.events._internal_metadata import public_event, public_session

__all__ = ["public_event", "public_session", "redacted"]
