"""The server's side of the editor in frontend/: its page, and the calls that the page makes."""
