"""What any application may use: tables, texts, pages, the terminal, options, and the server."""
