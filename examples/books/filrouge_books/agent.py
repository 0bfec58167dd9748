"""The agent and its two tools."""

from google.adk.agents import LlmAgent
from google.adk.apps import App
from google.adk.tools import ToolContext

from filrouge import StateGuard
from filrouge.models import default_model
from filrouge_books.storage import add_titles, titles_of

LONGEST_TITLE = 200


async def add_book(title: str, tool_context: ToolContext) -> dict:
    """Put a book on the user's reading list."""
    # A client calls this tool with any arguments that it likes.
    if not isinstance(title, str) or not 0 < len(title.strip()) <= LONGEST_TITLE:
        return {"error": f"A title is 1 to {LONGEST_TITLE} characters."}
    await add_titles(tool_context, tool_context.user_id, [title.strip()])
    return {"added": title.strip()}


async def list_books(tool_context: ToolContext) -> dict:
    """Give the titles on the user's reading list."""
    return {"titles": await titles_of(tool_context, tool_context.user_id)}


def build_app(model, *, lang="en") -> App:
    language = "French" if lang == "fr" else "English"
    agent = LlmAgent(
        name="librarian",
        model=model or default_model(),
        static_instruction=f"You keep the user's reading list. Answer briefly, in {language}.",
        tools=[add_book, list_books],
    )
    return App(name="books", root_agent=agent, plugins=[StateGuard()])
