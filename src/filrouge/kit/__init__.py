"""What any application may use: tables, texts, pages, the terminal, and command options."""
