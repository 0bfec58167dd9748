"""The conversation loop that the commands share, and printing that data cannot hijack.

    terminal = Terminal(conv, lang=lang, on_text=None if model else explain_commands)

    @terminal.command("add", "SKU [QUANTITY]", "Add to the cart.")
    async def add(argument: str) -> None:
        turn = await terminal.call("add_to_cart", {"sku": argument})
        say(describe(turn.tool_calls[-1].result))

    await terminal.run()

Importing this package does not import ADK.
"""

from filrouge.kit.terminal.loop import Terminal
from filrouge.kit.terminal.printing import clean, complain, console, print_table, say

__all__ = ["Terminal", "clean", "complain", "console", "print_table", "say"]
